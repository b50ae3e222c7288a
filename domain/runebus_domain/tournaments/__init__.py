"""The rules of tournaments: Swiss, knockout and round robin, for any game."""
