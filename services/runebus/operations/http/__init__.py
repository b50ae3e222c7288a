"""The HTTP server of every process, and its probes."""
