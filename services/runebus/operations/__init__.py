"""What an operator asks of a store: its status, its dead letters and a command's consequences."""
