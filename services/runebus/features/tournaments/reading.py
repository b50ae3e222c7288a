"""A gateway's readers share one copy of each tournament, and one working out of its standings."""

from functools import cached_property

from cachetools import LRUCache

from runebus.extension import Record, Store
from runebus_domain.tournaments.decider import TOURNAMENT
from runebus_domain.tournaments.state import Tournament
from runebus_domain.tournaments.viewer import EntrantPlacing, placings

# Counted in entrants.
MOST_KEPT = 20_000


class Reading:
    def __init__(self, state: Tournament, last: Record) -> None:
        self.state = state
        self.last = last

    @cached_property
    def placings(self) -> list[EntrantPlacing]:
        return placings(self.state)


_KEPT: LRUCache[str, Reading] = LRUCache(MOST_KEPT, lambda reading: len(reading.state.entrants) + 20)


async def read(store: Store, stream: str) -> Reading | None:
    """A copy is used only while the stream ends with the very record that it was made from."""
    if (kept := _KEPT.get(stream)) is not None:
        version = kept.last.version
        if [each async for each in store.records(stream, version - 1, version + 1)] == [kept.last]:
            return kept
    loaded = await store.load(TOURNAMENT, stream)
    if loaded.state is None:
        return None
    [last] = [each async for each in store.records(stream, loaded.version - 1, loaded.version)]
    kept = _KEPT[stream] = Reading(loaded.state, last)
    return kept
