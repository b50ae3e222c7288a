"""Reads and folds streams and logs, wherever each part of them is kept."""
