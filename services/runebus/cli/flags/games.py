import sys

from runebus.host.games import installed_games
from runebus_domain.kernel.versions import unknown_game


def note_unknown_game(game: str | None) -> None:
    """It is no error, because a game that was uninstalled still has its history."""
    if game is not None and game not in installed_games():
        print(f"Note: {unknown_game(game, installed_games()).message}", file=sys.stderr)
