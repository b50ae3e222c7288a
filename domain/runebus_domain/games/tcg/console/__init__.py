"""The duel in words, for consoles and replays."""
