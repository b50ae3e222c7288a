"""`runebus inventory` and `runebus offers`."""
