"""Decides a partition's commands, and commits them a batch at a time."""
