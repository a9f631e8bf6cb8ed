"""The Celery app, its thin tasks, the graphs and the beat schedule."""
