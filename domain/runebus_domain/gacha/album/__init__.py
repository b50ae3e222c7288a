"""A player's album: its state, and the decisions that change it."""
