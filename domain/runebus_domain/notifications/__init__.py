"""The rules of a player's inbox, and what the bundled services put in it."""
