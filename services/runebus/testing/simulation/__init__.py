"""Runs the real workers and observers on a fake store and a virtual clock, with seeded faults."""
