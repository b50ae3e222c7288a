"""What happens: the functions that turn a setup or a command into events, and events into state."""
