"""An inbox for each player, of what happened while they were away."""
