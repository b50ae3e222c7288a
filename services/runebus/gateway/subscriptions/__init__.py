"""The way of a record from the log to those who may see it."""
