"""Ways to deploy tagtide. None of this is in the wheel."""
