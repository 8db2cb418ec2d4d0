"""Stage 6 as a service. It also keeps the archive: the event log, by story id."""
