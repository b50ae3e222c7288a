"""A signal is an event that a service sends to players who are online, and that no stream stores."""

# A client subscribes to this address to get its player's signals, as the events of updates.
SIGNALS = "signals"

MAX_SIGNAL_BYTES = 4 * 1024
# For one gateway. It trims what it has read, so it loses signals only if it falls this far behind.
MAX_UNREAD_SIGNALS = 10_000
