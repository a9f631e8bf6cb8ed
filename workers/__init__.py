"""What each step does: load rows, call a source or the ranker, store rows."""
