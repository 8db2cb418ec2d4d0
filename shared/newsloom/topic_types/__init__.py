"""What kind of news a story is: the twelve topic types of the TDT annotation guide."""
