"""Tournaments: Swiss, knockout and round robin, for any installed game."""
