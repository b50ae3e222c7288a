from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from runebus.extension import (
    GAMES,
    OWNER,
    Aggregate,
    CommandHooks,
    Reactor,
    RunebusError,
    SeenBy,
    Service,
    ViewContext,
)
from runebus.features.gacha import tables
from runebus.features.gacha.actions import GRANT_CARD, REVOKE_CARD, VERIFY_PULL
from runebus.features.gacha.default_game import check_default_game
from runebus.features.gacha.stats import PULLS
from runebus_contracts import gacha, inventory, ledger
from runebus_domain.gacha import (
    CONTENT,
    NAME,
    AlbumView,
    Deliveries,
    DrawnItems,
    Stockroom,
    UnopenedPacks,
    album_decider,
    check_shop,
    reactions,
    redact,
    view,
)
from runebus_domain.gacha.album.needs import TRADES, game_needed
from runebus_domain.gacha.album.state import Album
from runebus_domain.kernel import AnyGame, ContentError

COMMANDS = ("album", "deck", "odds", "shop", "verify_pull")


def _view(album: Album, context: ViewContext) -> AlbumView:
    return view(album)


def gacha_service(games: Mapping[str, AnyGame], has_items: bool = True) -> Service:
    """Sells the cards of those `games` that the shop's content names, and items if there is an inventory."""
    stockroom = Stockroom(games, has_items)

    def check_content(content: Mapping[str, Any]) -> None:
        try:
            check_shop(stockroom, content)
        except ContentError as error:
            raise RunebusError(f"{NAME}: {error}") from None

    def has_cards(offered: Mapping[str, AnyGame]) -> bool:
        return any(game.collection for game in offered.values())

    return Service(
        gacha.SERVICE,
        requires=["ledger"],
        moves_money=has_cards,
        aggregates=[
            Aggregate(
                album_decider(stockroom),
                players=SeenBy(OWNER, _view, redact, support=True),
                analysts=tables.SHOWN,
                needs_game=dict.fromkeys(TRADES, partial(game_needed, stockroom)),
            )
        ],
        reactors=[
            Reactor(gacha.KIND, reactions.from_album, events=reactions.ALBUM_EVENTS),
            Reactor(ledger.KIND, reactions.to_album, events=reactions.WALLET_EVENTS),
        ],
        content={NAME: CONTENT},
        check_content=check_content,
        check_stored=partial(check_default_game, stockroom),
        checks=[Deliveries, UnopenedPacks, *([DrawnItems] if has_items else [])],
        actions=[GRANT_CARD, REVOKE_CARD, VERIFY_PULL],
        tables=tables.TABLES,
        stats=[PULLS],
        scenes=f"{__package__}.scenes:SCENES",
        routes=f"{__package__}.routes:ROUTES",
        web=Path(__file__).parent / "web",
        has_pages=lambda offered, services: has_cards(offered) or inventory.SERVICE in services,
        adapt=lambda names: gacha_service(games, inventory.SERVICE in names),
        commands={name.replace("_", "-"): f"{__package__}.commands.{name}:{name}" for name in COMMANDS},
        hooks=CommandHooks(
            demo=f"{__package__}.commands.demo:build_decks",
            workloads={"pulls": f"{__package__}.commands.bench:WORKLOAD"},
        ),
    )


SERVICE = gacha_service(GAMES)
