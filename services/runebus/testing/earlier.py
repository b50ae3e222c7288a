"""Checks that a game's `earlier` versions can do their job."""

from collections.abc import Collection
from typing import TypeVar

import msgspec
from msgspec.structs import fields

from runebus.errors import RunebusError
from runebus.matches.table import bundled_content
from runebus_contracts.messages import Message, type_name
from runebus_domain.kernel.game import AnyGame

M = TypeVar("M", bound=Message)

_OF_VERSIONS = ("rules", "earlier", "takes_over_rules")


def check_earlier(game: AnyGame) -> None:
    try:
        game.__post_init__()
    except ValueError as error:
        raise RunebusError(str(error)) from None
    compared = [field.name for field in fields(game) if field.name not in _OF_VERSIONS]
    for earlier in game.earlier:
        if all(getattr(earlier, name) == getattr(game, name) for name in compared):
            raise RunebusError(
                f"{game.name}: rules {earlier.rules} in `earlier` have the same code as rules {game.rules}, "
                "so they change whenever those do. Keep a copy of the old code, or use `takes_over_rules`"
            )
        if game.content and earlier.content and (earlier.stakes or earlier.collection):
            try:
                msgspec.json.decode(msgspec.json.encode(bundled_content(earlier)), type=game.content.type)
            except msgspec.DecodeError as error:
                raise RunebusError(
                    f"{game.name}: rules {game.rules} can't read the content of rules {earlier.rules} "
                    f"({error}). A game with `stakes` or a `collection` must, since `audit` reads it for "
                    "old tickets and pulls"
                ) from None


def named_alike(wanted: Collection[type[M]], among: Collection[type[M]]) -> list[type[M]]:
    """An earlier game may have its own classes for the same messages."""
    names = set(map(type_name, wanted))
    return [each for each in among if type_name(each) in names]
