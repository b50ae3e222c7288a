"""Which version of the rules a stream belongs to, and what it means when that isn't installed."""

import re
from collections.abc import Iterator, Mapping

import msgspec

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import MatchCreated
from runebus_domain.kernel.game import AnyGame

# How msgspec words a tag, a field or a choice that a type doesn't have.
_UNKNOWN = re.compile(r"Invalid (enum )?value|Object contains unknown field")


class RulesNotInstalled(LookupError):
    """`stream` needs a game, a version of the rules or an event that this process doesn't have.

    An unknown event `may_be_damage`, unless a newer process has run.
    """

    def __init__(self, cause: str, stream: str = "", *, may_be_damage: bool = False) -> None:
        super().__init__(cause)
        self.stream = stream
        self.may_be_damage = may_be_damage


def as_missing_rules(error: Exception, stream: str = "") -> RulesNotInstalled | None:
    """For an error in reading stored events: the rules that are missing, or None if they are malformed."""
    if isinstance(error, RulesNotInstalled):
        return RulesNotInstalled(str(error), stream, may_be_damage=error.may_be_damage)
    if isinstance(error, msgspec.ValidationError) and _UNKNOWN.match(str(error)):
        return RulesNotInstalled(str(error), stream, may_be_damage=True)
    return None


def unknown_game(name: str, games: Mapping[str, AnyGame]) -> Refusal:
    installed = ", ".join(sorted(games)) or "none"
    return Refusal(Code.UNKNOWN_GAME, f"no game called {name[:64]!r} is installed; there are: {installed}")


def game_of(games: Mapping[str, AnyGame], created: MatchCreated) -> AnyGame:
    """The game as it was when the match began. If that version isn't kept, the next one that is.

    Raises `RulesNotInstalled` if the game is missing, or the match began under newer rules.
    """
    game = games.get(created.game)
    if game is not None and game.rules == created.rules:
        return game
    return game_under(games, created.game, created.rules)


def game_under(games: Mapping[str, AnyGame], name: str, rules: int) -> AnyGame:
    if (game := games.get(name)) is None:
        raise RulesNotInstalled(unknown_game(name, games).message)
    if rules > game.rules:
        raise RulesNotInstalled(
            f"it began under rules {rules} of {name}, and rules {game.rules} are installed"
        )
    return min((each for each in (game, *game.earlier) if each.rules >= rules), key=lambda each: each.rules)


def earlier_games(games: Mapping[str, AnyGame]) -> Iterator[Mapping[str, AnyGame]]:
    """The games as they once were: for each version in an `earlier`, with that one in its game's place."""
    return ({**games, name: each} for name, game in games.items() for each in game.earlier)


def why_stranded(games: Mapping[str, AnyGame], name: str, rules: int) -> str | None:
    """Why `games` may not play on a live match that began under these rules, or None if they may."""
    try:
        game = game_under(games, name, rules)
    except RulesNotInstalled as missing:
        return str(missing)
    if game.rules == rules or rules in game.takes_over_rules:
        return None
    return f"it began under rules {rules} of {name}, which rules {games[name].rules} don't keep or take over"
