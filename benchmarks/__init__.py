"""Newsloom beside what its users would otherwise run, in accuracy and in speed."""
