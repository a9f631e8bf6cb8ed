"""Measures rankers against tags that they were not shown."""
