"""Stage 6 as a service. It also indexes the event log by story id, and erases from it."""
