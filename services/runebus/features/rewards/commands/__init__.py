"""The commands under `runebus rewards`."""
