"""Runebus: an event-sourced backend for turn-based games. docs/architecture.md lists the public modules."""
