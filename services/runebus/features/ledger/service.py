from collections.abc import Mapping
from pathlib import Path

from runebus.extension import OWNER, Aggregate, CommandHooks, SeenBy, Service, ViewContext
from runebus.features.ledger import tables
from runebus.features.ledger.actions import CORRECT, GRANT
from runebus.features.ledger.stats import CURRENCIES, RUNES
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


def _is_used(games: Mapping[str, AnyGame], services: Mapping[str, Service]) -> bool:
    moves = (service.moves_money for service in services.values())
    return any(each(games) if callable(each) else each for each in moves)


SERVICE: Service = Service(
    "ledger",
    aggregates=[Aggregate(WALLET, players=SeenBy(OWNER, _view, redact, support=True), analysts=tables.SHOWN)],
    content={NAME: CONTENT},
    checks=[Books],
    actions=[GRANT, CORRECT],
    tables=tables.TABLES,
    stats=[RUNES, CURRENCIES],
    scenes=f"{__package__}.scenes:SCENES",
    routes=f"{__package__}.routes:ROUTES",
    web=Path(__file__).parent / "web",
    has_pages=_is_used,
    commands=f"{__package__}.commands.ledger:ledger",
    hooks=CommandHooks(workloads={"ledger": f"{__package__}.commands.bench:WORKLOAD"}),
)
