"""The `runebus` command: the one place that puts the services together."""
