"""Shares each job's partitions among the processes that run it."""
