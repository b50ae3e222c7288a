"""How far apart a busy gateway keeps its writes of commands, so that each batch has several.

A batch takes five calls to the store and two syncs, which cost more than a move does.
"""

from collections.abc import Set

# For each stream that was sent a command in a second. So a few matches never wait, however fast they move.
GAP_SECONDS_A_STREAM = 0.0001
# The gap is no longer than so many commands take to come. Together these keep it under 30 ms.
ENOUGH_COMMANDS = 8


class Gathering:
    """Times are in seconds, by any clock."""

    def __init__(self) -> None:
        self.next_write_at = 0.0
        self._gap = 0.0
        self._since = 0.0
        self._streams: set[str] = set()
        self._commands = 0

    def note_write(self, streams: Set[str], now: float) -> None:
        if (seconds := now - self._since) >= 1:
            by_streams = GAP_SECONDS_A_STREAM * len(self._streams) / seconds
            self._gap = min(by_streams, ENOUGH_COMMANDS * seconds / max(self._commands, 1))
            self._since, self._streams, self._commands = now, set(), 0
        self._streams |= streams
        self._commands += len(streams)
        self.next_write_at = now + self._gap
