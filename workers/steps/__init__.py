"""What each kind of batch does: load rows, call a source or the ranker, store rows."""
