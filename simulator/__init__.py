"""Runs the real deciders and reactors over a model of the store, under seeded faults:

docs/contributors/simulator.md.
"""
