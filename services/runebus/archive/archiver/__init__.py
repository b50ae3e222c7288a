"""The service that moves history out of Redis."""
