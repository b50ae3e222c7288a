"""The match service, and the ways to read and play matches. It hosts any game and imports none."""
