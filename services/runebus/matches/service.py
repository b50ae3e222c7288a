from collections.abc import Mapping

from runebus.extension.service import Aggregate, Service
from runebus.host.games import GAMES
from runebus_contracts.match import KIND
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match_decider import MatchDecider


def match_service(games: Mapping[str, AnyGame] = GAMES) -> Service:
    content = {name: game.content for name, game in games.items() if game.content is not None}
    return Service(
        KIND,
        aggregates=[Aggregate(MatchDecider(games))],
        content=content,
        scenes="runebus.testing.simulation.match_scenes:SCENES",
    )
