"""Finds the installed games, through the entry point group `runebus.games`."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points

import structlog

from runebus.errors import RunebusError
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.game import AnyGame, Game
from runebus_domain.kernel.match_decider import unknown_game

GROUP = "runebus.games"

log = structlog.get_logger()


@cache
def installed_games() -> Mapping[str, AnyGame]:
    """By name. A game that fails to load is reported and left out, so that it can't stop the others."""
    games: dict[str, AnyGame] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise TypeError(f"expected a Game, not {type(game).__name__}")
            if games.get(game.name, game) is not game:
                raise ValueError(f"another installed game is called {game.name!r}")
            GameCodec(game)  # Raises if a message or the state has a type that JSON can't carry.
        except Exception as error:
            log.error("a game failed to load", entry_point=entry.value, cause=repr(error))
        else:
            games[game.name] = game
    return games


def find_game(name: str) -> AnyGame:
    games = installed_games()
    if name not in games:
        raise RunebusError(unknown_game(name, games).message)
    return games[name]
