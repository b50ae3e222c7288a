"""A gateway's readers share one copy of each tournament, and one working out of its standings."""

from functools import reduce

from cachetools import LRUCache

from runebus.extension import Record, Store, events_in
from runebus_contracts.tournaments import EVENTS
from runebus_domain.tournaments.decider import TOURNAMENT
from runebus_domain.tournaments.state import Tournament, evolve
from runebus_domain.tournaments.viewer import EntrantPlacing, placings

# Counted in entrants.
MOST_KEPT = 20_000
# A copy that is further behind is loaded afresh, from the snapshot.
MOST_CAUGHT_UP = 500
# The standings take about 5 µs for each entrant's round. While results come in, they are kept for so many ms
# for each, so that working them out takes little of the time in which the gateway passes on moves.
KEPT_MS_PER_ROUND = 0.25


class Reading:
    def __init__(self, state: Tournament, last: Record) -> None:
        self.state = state
        self.last = last
        self._table: tuple[Tournament, int, list[EntrantPlacing]] | None = None

    def placings(self, now: int) -> tuple[list[EntrantPlacing], bool]:
        """The standings, and whether they are behind the state."""
        state = self.state
        if self._table is not None:
            of, at, table = self._table
            is_recent = now - at < KEPT_MS_PER_ROUND * len(state.entrants) * len(state.rounds)
            if of is state or (is_recent and of.progress.status == state.progress.status):
                return table, of is not state
        self._table = (state, now, placings(state))
        return self._table[2], False


_KEPT: LRUCache[str, Reading] = LRUCache(MOST_KEPT, lambda reading: len(reading.state.entrants) + 20)


async def read(store: Store, stream: str) -> Reading | None:
    """A copy is used only while the store has the very record that it was made from."""
    if (kept := _KEPT.get(stream)) is not None:
        state, last = kept.state, kept.last
        records = [
            each async for each in store.records(stream, last.version - 1, last.version + MOST_CAUGHT_UP)
        ]
        if records[:1] == [last] and len(records) <= MOST_CAUGHT_UP:
            # Another reader may have taken it further meanwhile.
            if records[-1].version > kept.last.version:
                events = (event for record in records[1:] for event in events_in(record, *EVENTS))
                kept.state, kept.last = reduce(evolve, events, state), records[-1]
                _KEPT[stream] = kept
            return kept
    loaded = await store.load(TOURNAMENT, stream)
    if loaded.state is None:
        return None
    [last] = [each async for each in store.records(stream, loaded.version - 1, loaded.version)]
    kept = _KEPT[stream] = Reading(loaded.state, last)
    return kept
