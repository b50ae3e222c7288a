"""Finds the goals that nobody could reach, by holding them against the games' events."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice

from msgspec import inspect
from msgspec.inspect import Type

from runebus_contracts.match import EVENTS, Reversed
from runebus_contracts.messages import type_name
from runebus_contracts.mismatch import expected, is_within, shown
from runebus_contracts.spelling import fields_of, is_list, item_types, option_for, options_of, type_of
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.goals import Goal


def goal_fault(goal: Goal, games: Mapping[str, AnyGame]) -> str | None:
    """Why nobody could reach it. This begins with the field at fault."""
    try:
        _check(goal, games)
    except ValueError as error:
        return str(error)
    return None


def _check(goal: Goal, games: Mapping[str, AnyGame]) -> None:
    if goal.game is not None and goal.game not in games:
        raise ValueError(f"game: {unknown_name(goal.game, 'an installed game', games)}")
    if not goal.modes:
        raise ValueError("modes: expected at least one mode; leave it out for all of them")
    theirs = (each for name, game in games.items() if goal.game in (None, name) for each in game.events)
    events = [event for event in (*theirs, *EVENTS) if event is not Reversed]
    items = [type_of(event) for event in events if type_name(event) == goal.event]
    if not items:
        whose = f"an event of {goal.game or 'any installed game'}"
        raise ValueError(f"event: {unknown_name(goal.event, whose, map(type_name, events))}")
    if goal.each is not None:
        lists = _holding([], _follow(items, goal.each, "each"), "each", "a list")
        items = [item for each in lists for item in _items(each)]
    for path, value in goal.where.items():
        found = _follow(items, path, "where")
        if not any((option := option_for(value, each)) and is_within(value, option) for each in found):
            raise ValueError(f"where.{path}: expected {expected(found[0])}, not {shown(value)}")
    if goal.seat is not None:
        _holding(0, _follow(items, goal.seat, "seat"), "seat", "a seat's number")
    if goal.credit == "winner" and not any(_inside(items, "ranks")):
        raise ValueError('credit: "winner" needs an event with `ranks`, such as match_finished')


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
