"""Train the tagger that finds names."""
