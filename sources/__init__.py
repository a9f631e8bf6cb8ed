"""Clients for YouTube and Google Trends, and readers of users' files."""
