"""Goals over a game's events, such as achievements and quests, and how a finished match is counted for them.

It reads events as plain data, so it needs no game.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from runebus_contracts.ids import Token
from runebus_contracts.match import COMMANDS, MatchCreated, MatchSeatTakenOver, outcome_of
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record

_Words = Annotated[str, Meta(min_length=1, max_length=200)]
_Mode = Literal["casual", "ladder", "private", "bot"]

_NOT_MOVES = frozenset(map(type_name, COMMANDS))
_TAKEN_OVER = type_name(MatchSeatTakenOver)


class Goal(Struct, frozen=True, forbid_unknown_fields=True):
    """Counts events of one type. `each`, `seat` and the keys of `where` are paths, such as `who.seat`."""

    name: _Words
    text: _Words
    event: Token
    credit: Literal["actor", "seat", "team", "others", "winner", "everyone"]
    game: Token | None = None
    modes: tuple[_Mode, ...] = ("casual", "ladder", "private", "bot")
    each: _Words | None = None
    where: dict[_Words, bool | int | str] = {}
    seat: _Words | None = None
    goal: Annotated[int, Meta(ge=1, le=10**6)] = 1
    scope: Literal["career", "match"] = "career"

    def __post_init__(self) -> None:
        if (self.seat is not None) != (self.credit in ("seat", "team", "others")):
            raise ValueError('`seat` goes with the credit "seat", "team" or "others", and with no other')

    def is_for(self, game: str, mode: str | None) -> bool:
        return self.game in (None, game) and mode in self.modes

    def progress(self, before: int, count: int) -> int:
        """After a match in which it was counted that often."""
        return before + count if self.scope == "career" else max(before, count)


class GoalCounter:
    """Give it a match's records in order. A move counts once, unless it ends up undone.

    A player whose seat a bot took over earns nothing by the match. `values` has, for some goals, the path of
    a whole number that each event is worth in place of 1.
    """

    def __init__(
        self, created: MatchCreated, goals: Mapping[str, Goal], values: Mapping[str, str] | None = None
    ) -> None:
        self._values = values or {}
        self._seats = created.seats
        self._teams = created.teams or range(len(created.seats))
        self._left: set[int] = set()
        self._by_event: defaultdict[str, list[tuple[str, Goal]]] = defaultdict(list)
        for name, goal in goals.items():
            if goal.is_for(created.game, created.mode):
                self._by_event[goal.event].append((name, goal))
        self._counts: dict[int, list[tuple[int, str, int]]] = {}
        self._movers: dict[int, str] = {}
        self._undone: set[int] = set()

    def see(self, record: Record) -> None:
        self._left.update(event["seat"] for event in record.events if event["type"] == _TAKEN_OVER)
        if record.command.get("type") not in _NOT_MOVES:
            self._movers[record.version] = record.actor
        if record.undoes is not None:
            self._undone.add(record.undoes)
        elif record.redoes is not None:
            self._undone.discard(record.redoes)
        elif found := list(self._found(record.events, record.actor)):
            self._counts[record.version] = found

    def by_actor(self) -> dict[str, dict[str, int]]:
        """How often each goal was counted, for those who have any."""
        return {
            actor: {name: sum(values) for name, values in goals.items()}
            for actor, goals in self.values().items()
        }

    def values(self) -> dict[str, dict[str, list[int]]]:
        """By actor and goal, what each event was worth, in order."""
        found: dict[str, dict[str, list[int]]] = {}
        for version, counts in self._counts.items():
            for seat, name, value in () if version in self._undone else counts:
                if seat not in self._left:
                    found.setdefault(self._seats[seat], {}).setdefault(name, []).append(value)
        return found

    def moves(self) -> Counter[str]:
        """By actor, the game's own commands that they sent and that stand."""
        return Counter(actor for version, actor in self._movers.items() if version not in self._undone)

    def _found(self, events: Iterable[Mapping[str, Any]], actor: str) -> Iterable[tuple[int, str, int]]:
        for event in events:
            for name, goal in self._by_event.get(event["type"], ()):
                for item in items_in(event, goal.each, goal.where):
                    value = value_at(item, self._values[name]) if name in self._values else 1
                    if isinstance(value, int):
                        yield from ((seat, name, value) for seat in self._credited(goal, item, actor))

    def _credited(self, goal: Goal, item: Any, actor: str) -> list[int]:
        seats = range(len(self._seats))
        if goal.seat is not None:
            named = value_at(item, goal.seat)
            if named not in seats:
                return []
            team, wants_team = self._teams[int(named)], goal.credit == "team"
            if goal.credit == "seat":
                return [int(named)]
            return [seat for seat in seats if (self._teams[seat] == team) == wants_team]
        if goal.credit == "winner":
            ranks = value_at(item, "ranks")
            has_ranks = isinstance(ranks, list) and len(ranks) == len(seats)
            return [seat for seat in seats if has_ranks and outcome_of(ranks, self._teams, seat) == "win"]
        return [seat for seat in seats if goal.credit == "everyone" or self._seats[seat] == actor]


def items_in(event: Mapping[str, Any], each: str | None, where: Mapping[str, object]) -> list[Any]:
    """The event itself, or the items of its list at the path `each`, if they have the values in `where`."""
    items = [event] if each is None else value_at(event, each)
    return [
        item
        for item in (items if isinstance(items, list) else ())
        if all(value_at(item, path) == value for path, value in where.items())
    ]


def value_at(value: Any, path: str) -> Any:
    """None where the path leads nowhere."""
    for step in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return None
    return value
