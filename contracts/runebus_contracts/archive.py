"""The Redis keys through which the archive is found."""

# A hash: the archive's `url` and `id`.
LOCATION = "rb:archive"
