"""Finds the installed games, through the entry point group `runebus.games`."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points

import structlog

from runebus.errors import RunebusError
from runebus.host.faults import describe_fault
from runebus_domain.kernel.codec import GameCodec
from runebus_domain.kernel.game import AnyGame, Game
from runebus_domain.kernel.versions import unknown_game

GROUP = "runebus.games"

log = structlog.get_logger()


def installed_games() -> Mapping[str, AnyGame]:
    """By name. A game that fails to load is reported and left out, so that it can't stop the others."""
    return _load_games()[0]


class _InstalledGames(Mapping[str, AnyGame]):
    def __getitem__(self, name: str) -> AnyGame:
        return installed_games()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(installed_games())

    def __len__(self) -> int:
        return len(installed_games())


# They are loaded when first read, so that a service can name them and still be quick to import.
GAMES: Mapping[str, AnyGame] = _InstalledGames()


@cache
def _load_games() -> tuple[Mapping[str, AnyGame], Mapping[str, str]]:
    """The games, and by the name of its entry point, why each of the others failed."""
    games: dict[str, AnyGame] = {}
    faults: dict[str, str] = {}
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise TypeError(f"expected a Game, not {type(game).__name__}")
            if games.get(game.name, game) is not game:
                raise ValueError(f"another installed game is called {game.name!r}")
            for version in (game, *game.earlier):
                GameCodec(version)  # Raises if a message or the state has a type that JSON can't carry.
        except Exception as error:
            faults[entry.name] = describe_fault(error)
            log.error("a game failed to load", entry_point=entry.value, cause=faults[entry.name])
        else:
            games[game.name] = game
    return games, faults


def find_game(name: str) -> AnyGame:
    games, faults = _load_games()
    if name not in games and name in faults:
        raise RunebusError(f"{name} is installed, but failed to load: {faults[name]}")
    if name not in games:
        raise RunebusError(unknown_game(name, games).message)
    return games[name]
