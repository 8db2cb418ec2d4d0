"""Stage 1: sentences, words and names."""
