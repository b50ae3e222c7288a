"""A real Redis server of our own, for when no `--redis` is given."""
