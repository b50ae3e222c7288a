"""Finds the achievements that nobody could earn, by holding them against the games' events."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any

from msgspec import inspect
from msgspec.inspect import Type
from msgspec.structs import replace

from runebus_contracts.match import EVENTS, Reversed
from runebus_contracts.messages import type_name
from runebus_contracts.mismatch import expected, is_within, shown
from runebus_contracts.spelling import fields_of, is_list, item_types, option_for, options_of, type_of
from runebus_domain.kernel import ContentError, ContentFolder
from runebus_domain.matchmaking.terms import CONTENT, Achievement, Games, MatchmakingContent


def checked_content(games: Games) -> ContentFolder[MatchmakingContent]:
    """Matchmaking's content, as it is read to be checked or published."""

    def assemble(files: Mapping[str, Any]) -> MatchmakingContent:
        content = CONTENT.build(files)
        for name, achievement in content.achievements.items():
            try:
                _check(achievement, games)
            except ValueError as error:
                file = next(file for file in files if file.startswith("achievements."))
                raise ContentError(file, f"{name}.{error}") from None
        for name in content.terms.clocks:
            if name not in games:
                file = next(file for file in files if file.startswith("terms."))
                raise ContentError(file, f"clocks: {_unknown(name, 'an installed game', games)}")
        return content

    return replace(CONTENT, assemble=assemble)


def _check(achievement: Achievement, games: Games) -> None:
    if achievement.game is not None and achievement.game not in games:
        raise ValueError(f"game: {_unknown(achievement.game, 'an installed game', games)}")
    if not achievement.modes:
        raise ValueError("modes: expected at least one mode; leave it out for all of them")
    theirs = (
        each for name, game in games.items() if achievement.game in (None, name) for each in game.events
    )
    events = [event for event in (*theirs, *EVENTS) if event is not Reversed]
    items = [type_of(event) for event in events if type_name(event) == achievement.event]
    if not items:
        whose = f"an event of {achievement.game or 'any installed game'}"
        raise ValueError(f"event: {_unknown(achievement.event, whose, map(type_name, events))}")
    if achievement.each is not None:
        lists = _holding([], _follow(items, achievement.each, "each"), "each", "a list")
        items = [item for each in lists for item in _items(each)]
    for path, value in achievement.where.items():
        found = _follow(items, path, "where")
        if not any((option := option_for(value, each)) and is_within(value, option) for each in found):
            raise ValueError(f"where.{path}: expected {expected(found[0])}, not {shown(value)}")
    if achievement.seat is not None:
        _holding(0, _follow(items, achievement.seat, "seat"), "seat", "a seat's number")
    if achievement.credit == "winner" and not any(_inside(items, "ranks")):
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
                raise ValueError(f"{field}: {_unknown(step, 'a field there', names)}")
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


def _unknown(name: str, what: str, known: Iterable[str]) -> str:
    names = sorted(set(known))
    close = get_close_matches(name, names, 1)
    hint = f"did you mean {close[0]}?" if close else f"expected one of: {', '.join(names)}"
    return f"{shown(name)} is not {what}; {hint}"
