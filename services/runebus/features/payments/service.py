from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from runebus.extension import Aggregate, Reactor, RunebusError, Service, is_in_use
from runebus.features.payments import tables
from runebus.features.payments.actions import refund_action
from runebus.features.payments.reading import all_payments_of
from runebus.features.payments.stats import PAYMENTS
from runebus_contracts import gacha, inventory, ledger
from runebus_contracts import payments as messages
from runebus_domain import payments as rules
from runebus_domain.payments import reactions


def _check_content(content: Mapping[str, Any]) -> None:
    if fault := rules.content_fault(content):
        raise RunebusError(f"{messages.SERVICE}: {fault}")


def payments_service(*, has_packs: bool = True) -> Service:
    shortfalls = [
        Reactor(kind, reactions.to_payment, events=[event], optional=kind == gacha.KIND)
        for kind, event in reactions.SHORTFALLS.items()
    ]
    return Service(
        messages.SERVICE,
        requires=[inventory.SERVICE, ledger.SERVICE],
        aggregates=[Aggregate(rules.PAYMENT, analysts=tables.SHOWN), Aggregate(rules.PAYER)],
        reactors=[Reactor(messages.KIND, reactions.to_player, events=reactions.FOR_PLAYER), *shortfalls],
        content={messages.SERVICE: rules.CONTENT},
        check_content=_check_content,
        checks=[partial(rules.Settlements, has_packs=has_packs)],
        moves_money=partial(is_in_use, messages.SERVICE),
        actions=[refund_action(has_packs=has_packs)],
        player_data=all_payments_of,
        tables=tables.TABLES,
        stats=[PAYMENTS],
        scenes=f"{__package__}.scenes:SCENES",
        routes=f"{__package__}.routes:ROUTES",
        web=Path(__file__).parent / "web",
        commands={"payment": f"{__package__}.commands:payment"},
        adapt=lambda names: payments_service(has_packs=gacha.SERVICE in names),
    )


SERVICE = payments_service()
