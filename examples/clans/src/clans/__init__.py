"""Clans, an example service for Runebus."""
