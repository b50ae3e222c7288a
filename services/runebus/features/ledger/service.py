from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from runebus.extension import OWNER, Aggregate, CommandHooks, SeenBy, Service, ViewContext
from runebus.features.ledger import tables
from runebus.features.ledger.stats import RUNES
from runebus_domain.kernel import AnyGame
from runebus_domain.ledger import (
    CONTENT,
    NAME,
    WALLET,
    Books,
    Wallet,
    WalletView,
    current_content,
    redact,
    view,
)


def _view(wallet: Wallet, context: ViewContext) -> WalletView:
    content = current_content(context.sources)
    return view(wallet, content.terms, context.now, content.currencies)


def _uses_runes(games: Mapping[str, AnyGame], services: Mapping[str, Service]) -> bool:
    """The shop and matchmaking move runes only for a game that has cards or stakes."""
    others = (each for name, each in services.items() if name not in ("gacha", "matchmaking"))
    return any(game.stakes or game.collection for game in games.values()) or any(
        "ledger" in each.requires for each in others
    )


SERVICE: Service = Service(
    "ledger",
    aggregates=[Aggregate(WALLET, players=SeenBy(OWNER, _view, redact), analysts=tables.SHOWN)],
    content={NAME: CONTENT},
    checks=[Books],
    tables=tables.TABLES,
    stats=[RUNES],
    scenes=f"{__package__}.scenes:SCENES",
    routes=f"{__package__}.routes:ROUTES",
    web=Path(__file__).parent / "web",
    has_pages=_uses_runes,
    adapt=lambda names: replace(SERVICE, checks=[partial(Books, ("shop",) if "gacha" in names else ())]),
    commands=f"{__package__}.commands.ledger:ledger",
    hooks=CommandHooks(workloads={"ledger": f"{__package__}.commands.bench:WORKLOAD"}),
)
