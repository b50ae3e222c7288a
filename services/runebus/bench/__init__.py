"""Loads a deployment as its players would, and measures it. docs/performance.md has the method."""
