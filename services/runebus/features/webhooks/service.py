from pathlib import Path

from runebus.extension import EVERY_KIND, Service, Watch
from runebus.features.webhooks.actions import ACTIONS
from runebus.features.webhooks.collecting import Collector
from runebus.features.webhooks.sending import Senders
from runebus_contracts import match

SERVICE = Service(
    "webhooks",
    run_by_commands=False,
    watches=[
        Watch(EVERY_KIND, Collector, simulated=False),
        Watch(match.KIND, Senders, events=[], simulated=False),
    ],
    actions=ACTIONS,
    routes=f"{__package__}.routes:ROUTES",
    web=Path(__file__).parent / "web",
    commands=f"{__package__}.commands:webhooks",
)
