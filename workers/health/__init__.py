"""Looking after a deployment: checks, metrics and moving the store."""
