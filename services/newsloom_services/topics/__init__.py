"""Stage 5 as a service: writes the topic log, and the snapshot."""
