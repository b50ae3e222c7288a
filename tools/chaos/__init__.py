"""Real services under real faults, and a checker of what clients were told: docs/contributors/chaos.md."""
