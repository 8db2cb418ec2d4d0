"""What the stateful stages remember of the stream."""
