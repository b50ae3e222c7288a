from collections.abc import Mapping
from pathlib import Path
from typing import Any

from runebus.extension import GAMES, OWNER, Aggregate, CommandHooks, Reactor, RunebusError, SeenBy, Service
from runebus.features.gacha import tables
from runebus.features.gacha.stats import PULLS
from runebus_contracts import gacha, ledger
from runebus_domain.gacha import (
    CONTENT,
    NAME,
    Deliveries,
    Stockroom,
    album_decider,
    game_on_sale,
    reactions,
    redact,
    view,
)
from runebus_domain.kernel import AnyGame, ContentError

COMMANDS = ("album", "deck", "odds", "shop", "verify_pull")
# An order that was paid for is still delivered, and a seed revealed, when the shop's game is hidden.
TRADES = (
    gacha.TakeStarterPack,
    gacha.Pull,
    gacha.SellCards,
    gacha.StarUp,
    gacha.BuyMaterials,
    gacha.UpgradeCard,
    gacha.SaveDeck,
    gacha.GrantCards,
)


def gacha_service(games: Mapping[str, AnyGame]) -> Service:
    """Sells the cards of one of `games`: the shop's content says which."""
    stockroom = Stockroom(games)

    def check_content(content: Mapping[str, Any]) -> None:
        try:
            stockroom.unpublished(content).check()
        except ContentError as error:
            raise RunebusError(f"{NAME}: {error}") from None

    return Service(
        gacha.SERVICE,
        requires=["ledger"],
        aggregates=[
            Aggregate(
                album_decider(stockroom),
                players=SeenBy(OWNER, lambda album, _: view(album), redact),
                analysts=tables.SHOWN,
                needs_game=dict.fromkeys(TRADES, lambda album, command, sources: game_on_sale(sources)),
            )
        ],
        reactors=[
            Reactor(gacha.KIND, reactions.to_wallet, events=reactions.ALBUM_EVENTS),
            Reactor(ledger.KIND, reactions.to_album, events=reactions.WALLET_EVENTS),
        ],
        content={NAME: CONTENT},
        check_content=check_content,
        checks=[Deliveries],
        tables=tables.TABLES,
        stats=[PULLS],
        scenes=f"{__package__}.scenes:SCENES",
        routes=f"{__package__}.routes:ROUTES",
        web=Path(__file__).parent / "web",
        has_pages=lambda offered, services: any(game.collection for game in offered.values()),
        commands={name.replace("_", "-"): f"{__package__}.commands.{name}:{name}" for name in COMMANDS},
        hooks=CommandHooks(
            demo=f"{__package__}.commands.demo:build_decks",
            workloads={"pulls": f"{__package__}.commands.bench:WORKLOAD"},
        ),
    )


SERVICE = gacha_service(GAMES)
