"""The match service, and ways to play matches on the bus and off it. It hosts any game and imports none."""
