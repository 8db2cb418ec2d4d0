"""The default model: what belongs together, and how that is decided."""
