"""Streams, the commit, workers and subscribers: written once, for every kind of aggregate."""
