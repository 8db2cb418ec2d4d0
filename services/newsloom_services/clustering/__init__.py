"""Stage 4 as a service: restores the order of submission, and writes the event log."""
