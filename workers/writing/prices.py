"""What writing costs in quota units."""

WRITE_UNITS = 52  # a reading, the update, and a reading to check it
