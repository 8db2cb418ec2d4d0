"""`newsloom up`: the supervisor, its nats-server and the services."""
