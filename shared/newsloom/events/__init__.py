"""Stage 4: stories into events."""
