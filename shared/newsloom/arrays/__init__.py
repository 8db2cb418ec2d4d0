"""Text and tables as arrays, which compiled code can read."""
