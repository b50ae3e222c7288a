"""The commands `friends`, `chat` and `reports`."""
