"""The tables, and the plain records that the layers pass to each other."""
