"""What a game tells its players besides its rules. docs/games/teaching.md explains each field."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from runebus_contracts.match import MatchFinished
from runebus_contracts.messages import Command
from runebus_domain.kernel.text import Text


class Caution(Struct, frozen=True):
    """The seat is asked before it sends `move`. A class stands for every move of its type."""

    move: Command | type[Command]
    text: str


class Teaching(Struct, frozen=True, kw_only=True):
    """Each function gets a view, so it knows no secret. In its words, `seat 0` stands for that player."""

    # How to win, in a sentence or two. By default it is taken from rules.md.
    goal: str | None = None
    # (view, seat, content): what the seat plays as, such as its faction.
    label: Callable[[Any, int, Any], str | None] | None = None
    # (view, seat, content): the moves that the seat can see will lose.
    cautions: Callable[[Any, int, Any], Iterable[Caution]] | None = None
    # (view, finished, content): why the game's own rules ended the match.
    ending: Callable[[Any, MatchFinished, Any], str | None] | None = None
    # (view, seat, move, content): a move as advice, such as "Play the queen of spades".
    advice: Callable[[Any, int, Any, Any], str | None] | None = None
    # (event): its sentence in a match whose runes move, or None for that of the game's `describe`.
    describe_staked: Callable[[Any], Text | None] | None = None
    # Whether `decide` refuses only for what the seat can see, so that it may be asked why not.
    refusals_keep_secrets: bool = False
    # The opponent in a first match.
    beginner_bot: str = "random"
    # What players call each bot, by its name in the game.
    bot_names: Mapping[str, str] = {}
