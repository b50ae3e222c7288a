"""The game in words and colours, for a terminal."""
