from runebus.extension import Aggregate, Service
from runebus_domain.ledger import CONTENT, NAME, WALLET, Books

SERVICE = Service(
    "ledger",
    aggregates=[Aggregate(WALLET)],
    content={NAME: CONTENT},
    checks=[Books],
    scenes=f"{__package__}.scenes:SCENES",
    commands=f"{__package__}.commands.ledger:ledger",
)
