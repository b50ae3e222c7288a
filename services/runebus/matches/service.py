from collections.abc import Mapping

import msgspec

from runebus.extension.service import Aggregate, Service
from runebus.host.games import GAMES
from runebus_contracts.match import KIND, CreateMatch, ForkMatch
from runebus_domain.kernel.decider import Sources
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match_decider import MatchDecider


def _created(match: object, command: CreateMatch, sources: Sources) -> str:
    return command.game


def _forked(match: object, command: ForkMatch, sources: Sources) -> str | None:
    # The very records that the decision asks for, since the sources hold one history at a time.
    records = (
        sources.history(command.origin, max(command.at, 1)) if command.origin.startswith(f"{KIND}.") else ()
    )
    return str(msgspec.json.decode(records[0].events)[0]["game"]) if records else None


def match_service(games: Mapping[str, AnyGame] = GAMES) -> Service:
    content = {name: game.content for name, game in games.items() if game.content is not None}
    return Service(
        KIND,
        aggregates=[Aggregate(MatchDecider(games), needs_game={CreateMatch: _created, ForkMatch: _forked})],
        content=content,
        scenes="runebus.testing.simulation.match_scenes:SCENES",
    )
