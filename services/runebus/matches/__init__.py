"""Hosts, reads, lists and balances matches. It names no game."""
