"""Moves history out of Redis, and backs a store up."""
