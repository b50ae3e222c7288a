from pathlib import Path

from runebus.extension import OWNER, Aggregate, CommandHooks, SeenBy, Service, ViewContext
from runebus.features.ledger import tables
from runebus.features.ledger.stats import RUNES
from runebus_domain.ledger import (
    CONTENT,
    NAME,
    WALLET,
    Books,
    Wallet,
    WalletView,
    current_terms,
    redact,
    view,
)


def _view(wallet: Wallet, context: ViewContext) -> WalletView:
    return view(wallet, current_terms(context.sources), context.now)


SERVICE = Service(
    "ledger",
    aggregates=[Aggregate(WALLET, players=SeenBy(OWNER, _view, redact), analysts=tables.SHOWN)],
    content={NAME: CONTENT},
    checks=[Books],
    tables=tables.TABLES,
    stats=[RUNES],
    scenes=f"{__package__}.scenes:SCENES",
    routes=f"{__package__}.routes:ROUTES",
    web=Path(__file__).parent / "web",
    commands=f"{__package__}.commands.ledger:ledger",
    hooks=CommandHooks(workloads={"ledger": f"{__package__}.commands.bench:WORKLOAD"}),
)
