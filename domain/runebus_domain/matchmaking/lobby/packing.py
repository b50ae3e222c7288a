"""Finds parties and single players that fill a table's teams, with no party split."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")
# The free seats of each team, sorted, because it doesn't matter which team is which.
Room = tuple[int, ...]


def fill(
    teams: Sequence[int],
    first: T,
    candidates: Iterable[T],
    size: Callable[[T], int],
    may_meet: Callable[[T, T], bool],
) -> tuple[list[T], int] | None:
    """Those who join `first`, and the seats left free. None if `first` fits no team.

    It reads only as many candidates as a full table needs, and may pass over some: a single player is no use
    to two parties that each fill a team. If there is no full table, it gives the fullest.
    """
    empty = tuple(sorted(Counter(teams).values()))
    tables: dict[Room, list[T]] = {room: [] for room in _after(empty, size(first))}
    if not tables:
        return None
    full = (0,) * len(empty)
    # Sizes that add to no table. Another candidate of such a size can't either, until the tables change.
    useless: set[int] = set()
    for candidate in () if full in tables else candidates:
        if (count := size(candidate)) in useless:
            continue
        steps = [
            (new, chosen)
            for room, chosen in tables.items()
            for new in _after(room, count)
            if new not in tables
        ]
        useless = set() if steps else useless | {count}
        for room, chosen in steps:
            if room not in tables and all(may_meet(candidate, each) for each in chosen):
                tables[room] = [*chosen, candidate]
        if full in tables:
            break
    fullest = min(tables, key=sum)
    return tables[fullest], sum(fullest)


@lru_cache(maxsize=4096)
def can_fill(teams: tuple[int, ...], first: int, others: tuple[int, ...]) -> bool:
    """Whether groups of these sizes make a full table, whoever they are."""
    filled = fill(teams, first, others, int, lambda one, other: True)
    return filled is not None and filled[1] == 0


@lru_cache(maxsize=4096)
def _after(room: Room, size: int) -> list[Room]:
    """Each way to seat that many on one team."""
    ways = ((*room[:team], free - size, *room[team + 1 :]) for team, free in enumerate(room) if free >= size)
    return sorted({tuple(sorted(way)) for way in ways})
