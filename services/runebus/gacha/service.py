from collections.abc import Mapping
from typing import Any

from runebus.bus.content import ContentStore
from runebus.bus.duty import Bus, Duty
from runebus.bus.service import Reactor, Service
from runebus.bus.worker import decide_commands
from runebus.errors import RunebusError
from runebus.loading.content import bundled_blobs
from runebus.loading.games import installed_games
from runebus_contracts import gacha, ledger
from runebus_domain.gacha import CONTENT, NAME, Deliveries, Stockroom, album_decider, reactions
from runebus_domain.kernel.content import ContentError
from runebus_domain.kernel.game import AnyGame

REACTORS = (
    Reactor(gacha.SERVICE, gacha.KIND, reactions.to_wallet, reactions.ALBUM_EVENTS),
    Reactor(gacha.SERVICE, ledger.KIND, reactions.to_album, reactions.WALLET_EVENTS),
)


def gacha_service(games: Mapping[str, AnyGame] | None = None) -> Service:
    """Sells the cards of one of `games`, or of the installed games: the shop's content says which."""
    stockroom = Stockroom(installed_games() if games is None else games)
    decider = album_decider(stockroom)

    def duties(bus: Bus) -> list[Duty]:
        return [decide_commands(bus, decider, ContentStore(bus.redis, bundled_blobs(stockroom.folders)))]

    def check_content(content: Mapping[str, Any]) -> None:
        try:
            stockroom.unpublished(content).check()
        except ContentError as error:
            raise RunebusError(f"{NAME}: {error}") from None

    return Service(gacha.SERVICE, [decider], duties, {NAME: CONTENT}, check_content, [Deliveries], REACTORS)
