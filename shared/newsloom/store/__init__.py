"""What the stream remembers: its latest stories, their index and graph, and their clusters."""
