"""Campaigns of simulated runs. docs/contributors/simulator.md explains them."""
