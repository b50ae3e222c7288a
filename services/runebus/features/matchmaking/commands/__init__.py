"""Matchmaking's commands."""
