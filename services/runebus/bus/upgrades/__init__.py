"""What lets older and newer processes share a store during a rolling deploy."""
