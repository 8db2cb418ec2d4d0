"""Scoring of links and clusters against a key."""
