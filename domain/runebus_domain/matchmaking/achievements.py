"""Counts what each player did in a finished match. It reads events as plain data, so it needs no game."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from runebus_contracts.match import MatchCreated, MatchSeatTakenOver, outcome_of
from runebus_contracts.record import Record
from runebus_domain.kernel import events_in
from runebus_domain.matchmaking.terms import Achievement


class Deeds:
    """Give it a match's records in order. A move counts once, unless it ends up undone.

    A player whose seat a bot took over earns nothing by the match.
    """

    def __init__(self, created: MatchCreated, achievements: Mapping[str, Achievement]) -> None:
        self._seats = created.seats
        self._teams = created.teams or range(len(created.seats))
        self._left: set[int] = set()
        self._by_event: defaultdict[str, list[tuple[str, Achievement]]] = defaultdict(list)
        for name, achievement in achievements.items():
            if achievement.game in (None, created.game) and created.mode in achievement.modes:
                self._by_event[achievement.event].append((name, achievement))
        self._moves: dict[int, Counter[tuple[int, str]]] = {}
        self._undone: set[int] = set()

    def see(self, record: Record) -> None:
        self._left.update(event.seat for event in events_in(record, MatchSeatTakenOver))
        if record.undoes is not None:
            self._undone.add(record.undoes)
        elif record.redoes is not None:
            self._undone.discard(record.redoes)
        elif deeds := Counter(self._deeds(record.events, record.actor)):
            self._moves[record.version] = deeds

    def by_actor(self) -> dict[str, dict[str, int]]:
        totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for version, deeds in self._moves.items():
            if version not in self._undone:
                for (seat, name), count in deeds.items():
                    if seat not in self._left:
                        totals[self._seats[seat]][name] += count
        return {actor: dict(counts) for actor, counts in totals.items()}

    def _deeds(self, events: Iterable[Mapping[str, Any]], actor: str) -> Iterable[tuple[int, str]]:
        for event in events:
            for name, achievement in self._by_event.get(event["type"], ()):
                items = [event] if achievement.each is None else _at(event, achievement.each)
                for item in items if isinstance(items, list) else ():
                    if all(_at(item, path) == value for path, value in achievement.where.items()):
                        yield from ((seat, name) for seat in self._credited(achievement, item, actor))

    def _credited(self, achievement: Achievement, item: Any, actor: str) -> list[int]:
        seats = range(len(self._seats))
        if achievement.seat is not None:
            named = _at(item, achievement.seat)
            if named not in seats:
                return []
            team, wants_team = self._teams[int(named)], achievement.credit == "team"
            if achievement.credit == "seat":
                return [int(named)]
            return [seat for seat in seats if (self._teams[seat] == team) == wants_team]
        if achievement.credit == "winner":
            ranks = _at(item, "ranks")
            has_ranks = isinstance(ranks, list) and len(ranks) == len(seats)
            return [seat for seat in seats if has_ranks and outcome_of(ranks, self._teams, seat) == "win"]
        return [seat for seat in seats if achievement.credit == "everyone" or self._seats[seat] == actor]


def _at(value: Any, path: str) -> Any:
    """None where the path leads nowhere."""
    for step in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value
