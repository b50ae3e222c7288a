"""Operators' actions: the core's own, how any is run, and their log."""
