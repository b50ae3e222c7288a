"""Running services, for `up` and `serve` and for commands that need an answer."""
