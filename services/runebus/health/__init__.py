"""HTTP for probes."""
