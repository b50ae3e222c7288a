"""Finds the goals that nobody could reach, by holding them against the games' events."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice

from msgspec import inspect
from msgspec.inspect import Type

from runebus_contracts.match import EVENTS, Reversed
from runebus_contracts.messages import Event, type_name
from runebus_contracts.mismatch import expected, is_within, shown
from runebus_contracts.spelling import fields_of, is_list, item_types, option_for, options_of, type_of
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.goals import Goal


def goal_fault(goal: Goal, games: Mapping[str, AnyGame], value: str | None = None) -> str | None:
    """Why nobody could reach it, or `value` is no path of a number. This begins with the field at fault."""
    try:
        _check(goal, games, value)
    except ValueError as error:
        return str(error)
    return None


def event_fault(
    events: Collection[type[Event]],
    whose: str,
    event: str,
    each: str | None,
    where: Mapping[str, object],
    *,
    value: str | None = None,
    player: str | None = None,
) -> str | None:
    """As `goal_fault`, for one of the `events` of a service. `player` is the path of an actor."""
    try:
        items = _matching(events, whose, event, each, where, value)
        if player is not None:
            _holding("", _follow(items, player, "player"), "player", "a player")
    except ValueError as error:
        return str(error)
    return None


def _check(goal: Goal, games: Mapping[str, AnyGame], value: str | None) -> None:
    if goal.game is not None and goal.game not in games:
        raise ValueError(f"game: {unknown_name(goal.game, 'an installed game', games)}")
    if not goal.modes:
        raise ValueError("modes: expected at least one mode; leave it out for all of them")
    theirs = (each for name, game in games.items() if goal.game in (None, name) for each in game.events)
    events = [event for event in (*theirs, *EVENTS) if event is not Reversed]
    items = _matching(events, goal.game or "any installed game", goal.event, goal.each, goal.where, value)
    if goal.seat is not None:
        _holding(0, _follow(items, goal.seat, "seat"), "seat", "a seat's number")
    if goal.credit == "winner" and not any(_inside(items, "ranks")):
        raise ValueError('credit: "winner" needs an event with `ranks`, such as match_finished')


def _matching(
    events: Collection[type[Event]],
    whose: str,
    name: str,
    each: str | None,
    where: Mapping[str, object],
    value: str | None,
) -> list[Type]:
    """The types of what is counted."""
    items = [type_of(event) for event in events if type_name(event) == name]
    if not items:
        raise ValueError(f"event: {unknown_name(name, f'an event of {whose}', map(type_name, events))}")
    if each is not None:
        lists = _holding([], _follow(items, each, "each"), "each", "a list")
        items = [item for one in lists for item in _items(one)]
    for path, wanted in where.items():
        found = _follow(items, path, "where")
        if not any((option := option_for(wanted, one)) and is_within(wanted, option) for one in found):
            raise ValueError(f"where.{path}: expected {expected(found[0])}, not {shown(wanted)}")
    if value is not None:
        numbers = _holding(0, _follow(items, value, "value"), "value", "a whole number")
        if all(isinstance(one, inspect.FloatType) for one in numbers):
            raise ValueError("value: expected the path of a whole number, but this one may have a fraction")
    return items


def _holding(example: object, found: list[Type], field: str, what: str) -> list[Type]:
    if not (options := [option for each in found if (option := option_for(example, each))]):
        raise ValueError(f"{field}: expected the path of {what}, but this leads to {expected(found[0])}")
    return options


def _follow(types: list[Type], path: str, field: str) -> list[Type]:
    """Every type that the value at `path` may have."""
    for step in path.split("."):
        if not (inner := list({id(each): each for each in _inside(types, step)}.values())):
            options = [option for each in types for option in options_of(each)]
            if names := [name for each in options if not is_list(each) for name in fields_of(each)]:
                raise ValueError(f"{field}: {unknown_name(step, 'a field there', names)}")
            raise ValueError(f"{field}: there is no {shown(step)} in {expected(types[0])}")
        types = inner
    return types


def _inside(types: list[Type], step: str) -> Iterator[Type]:
    for option in (option for each in types for option in options_of(each)):
        if isinstance(option, inspect.AnyType | inspect.RawType):
            yield option
        elif isinstance(option, inspect.DictType):
            yield option.value_type
        elif isinstance(option, inspect.CollectionType):
            yield from [option.item_type] if step.isdecimal() else []
        elif is_list(option):
            yield from (item for place, item in enumerate(_items(option)) if str(place) == step)
        elif step in (fields := fields_of(option)):
            yield fields[step].type
        elif isinstance(option, inspect.StructType) and step == option.tag_field and option.tag is not None:
            yield inspect.LiteralType((option.tag,))


def _items(option: Type) -> list[Type]:
    """One for each place of a list that has a fixed length, and one for all of any other."""
    if isinstance(option, inspect.TupleType):
        return list(option.item_types)
    is_tagged = isinstance(option, inspect.StructType) and option.tag is not None
    return list(islice(item_types(option), max(len(fields_of(option)) + is_tagged, 1)))


def unknown_name(name: str, what: str, known: Iterable[str]) -> str:
    """Says that `name` is not `what`, and offers the nearest of the `known` ones."""
    names = sorted(set(known))
    close = get_close_matches(name, names, 1)
    hint = f"did you mean {close[0]}?" if close else f"expected one of: {', '.join(names)}"
    return f"{shown(name)} is not {what}; {hint}"
