"""A collection on NATS: its topology, its logs and queues, and its snapshots."""
