from collections.abc import Mapping

from runebus.bus.content import ContentStore
from runebus.bus.duty import Bus, Duty
from runebus.bus.service import Service
from runebus.bus.worker import decide_commands
from runebus.loading.content import bundled_blobs
from runebus.loading.games import installed_games
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match_decider import MatchDecider


def match_service(games: Mapping[str, AnyGame] | None = None) -> Service:
    """Hosts `games`, or every installed game."""
    decider = MatchDecider(installed_games() if games is None else games)
    content = {name: game.content for name, game in decider.games.items() if game.content is not None}

    def duties(bus: Bus) -> list[Duty]:
        return [decide_commands(bus, decider, ContentStore(bus.redis, bundled_blobs(content)))]

    return Service("match", [decider], duties, content)
