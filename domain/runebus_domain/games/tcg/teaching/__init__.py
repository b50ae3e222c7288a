"""What the duel tells its players besides its rules."""
