"""The numbers that the model decides by."""
