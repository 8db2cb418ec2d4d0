"""Fit the default model's combiners on the `train` splits."""
