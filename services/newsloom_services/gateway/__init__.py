"""Submission, queries and the web page."""
