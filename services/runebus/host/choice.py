"""Which of the installed games a deployment offers, and the refusal of commands that need another."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from runebus.errors import RunebusError
from runebus.extension.service import Aggregate
from runebus.host.games import GAMES, find_game
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.messages import Command
from runebus_domain.kernel.decider import Context, Decision, Sources
from runebus_domain.kernel.game import AnyGame


def games_named() -> list[str]:
    """RUNEBUS_GAMES holds for every command, and not only for those that have --games."""
    return os.environ.get("RUNEBUS_GAMES", "").replace(",", " ").split()


def hidden_by(chosen: Collection[str]) -> frozenset[str]:
    """The installed games that aren't `chosen`. To choose none is to choose all."""
    if not chosen:
        return frozenset()
    by_spelling = {name.replace("_", "-"): name for name in GAMES}
    names = {
        name if name in GAMES else by_spelling.get(name.lower().replace("_", "-"), name) for name in chosen
    }
    for name in sorted(names):
        try:
            find_game(name)
        except RunebusError as error:
            advice = "" if "failed to load" in str(error) else ". Install a project with `pip install -e .`"
            raise RunebusError(f"--games, or `games` in runebus.toml: {error}{advice}") from None
    return frozenset(GAMES.keys() - names)


def why_not_offered(
    aggregate: Aggregate, offered: Mapping[str, AnyGame], state: Any, command: Command, sources: Sources
) -> Refusal | None:
    """It doesn't say which game, since the command may not have named it."""
    find = aggregate.needs_game.get(type(command))
    if find is None or (game := find(state, command, sources)) is None or game in offered:
        return None
    return Refusal(Code.UNKNOWN_GAME, f"that game isn't offered here; there are: {', '.join(offered)}")


class OfferedOnly:
    """A worker's decider, less the commands that need a hidden game.

    The decider itself knows every game, so what has begun is settled, and `audit` needs no --games.
    """

    def __init__(self, aggregate: Aggregate, offered: Mapping[str, AnyGame]) -> None:
        self._aggregate = aggregate
        self._decider = aggregate.decider
        self._offered = offered

    def decide(self, state: Any, command: Command, context: Context) -> Decision | Refusal:
        refusal = why_not_offered(self._aggregate, self._offered, state, command, context.sources)
        return self._decider.decide(state, command, context) if refusal is None else refusal

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := getattr(self._decider, name))
        return value
