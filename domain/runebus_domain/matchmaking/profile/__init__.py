"""A profile: one player's ticket, matches, standings and achievements."""
