"""The shapes of the army battle: its content, commands, events and state."""
