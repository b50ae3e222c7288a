from collections.abc import Mapping

import msgspec
import structlog

from runebus.bus.content import ContentStore
from runebus.bus.duty import Bus, Duty
from runebus.bus.service import Service
from runebus.bus.worker import decide_commands
from runebus.errors import RunebusError
from runebus.loading.content import load_content
from runebus.loading.games import installed_games
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match_decider import MatchDecider

log = structlog.get_logger()


def match_service(games: Mapping[str, AnyGame] | None = None) -> Service:
    """Hosts `games`, or every installed game."""
    decider = MatchDecider(installed_games() if games is None else games)

    def duties(bus: Bus) -> list[Duty]:
        return [decide_commands(bus, decider, ContentStore(bus.redis, _bundled_content(decider.games)))]

    return Service("match", [decider], duties)


def _bundled_content(games: Mapping[str, AnyGame]) -> dict[str, bytes]:
    blobs = {}
    for name, game in games.items():
        try:
            if game.content is not None:
                blobs[name] = msgspec.json.encode(load_content(game.content))
        except RunebusError as error:
            # Its running matches have their content in the store, and the other games don't need it.
            log.error("a game's content failed to load", game=name, cause=str(error))
    return blobs
