"""Follows the logs, and writes the analysts' tables."""
