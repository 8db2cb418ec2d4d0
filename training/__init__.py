"""Scripts that rebuild the shipped weights from the corpora."""
