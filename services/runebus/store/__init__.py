"""Redis itself: connections, topologies and the embedded server."""
