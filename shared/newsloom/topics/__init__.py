"""Stage 5: events into topics."""
