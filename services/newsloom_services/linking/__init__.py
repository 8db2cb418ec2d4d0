"""Stage 6 as a service. It also keeps the log_index: the event log, by story id."""
