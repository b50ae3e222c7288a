"""The limits that are part of the wire format. docs/limits.md lists them with the settings."""

MAX_COMMAND_BYTES = 64 * 1024
MAX_DEPTH = 32
MIN_INTEGER = -(2**63)
MAX_INTEGER = 2**64 - 1
MAX_EVENTS_BYTES = 8 * 1024 * 1024
MAX_ERROR_CHARS = 400
MAX_PARTITIONS = 256
MAX_SEATS = 64
MAX_TURN_SECONDS = 7 * 24 * 60 * 60

REPLY_ENTRIES = 10_000
REPLY_SECONDS = 5 * 60
# How long a refusal is remembered for a stream that never came to exist.
UNBORN_STREAM_SECONDS = 24 * 60 * 60
