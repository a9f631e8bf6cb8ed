"""Text in, tags out."""
