"""Finds the installed games, services and content, and runs them in a process."""
