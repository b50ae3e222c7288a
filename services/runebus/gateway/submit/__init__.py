"""The way of a command from a client onto the bus."""
