"""Stage 3: a story as a sparse vector."""
