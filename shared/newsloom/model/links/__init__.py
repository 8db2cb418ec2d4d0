"""Whether two stories belong together."""
