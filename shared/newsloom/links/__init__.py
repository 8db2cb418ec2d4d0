"""Stage 6: whether two stories belong together."""
