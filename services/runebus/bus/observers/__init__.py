"""Follow a log from a stored cursor, and answer with commands."""
