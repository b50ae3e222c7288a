"""The ledger's part in the simulator. Most money is moved by the other services' scenes."""

from typing import Any

from runebus.testing import Scene, Scenes, Script
from runebus_contracts import ledger
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import stream_of


def _race_in_a_wallet(scene: Scene) -> Script:
    """Grants, prices in several currencies and refunds, all at once. One currency may not exist."""
    wallet = stream_of(scene.random.choice(scene.players), ledger.KIND)
    known = list(ledger.currency_names(scene.content(ledger.SERVICE, ledger.Currencies)))
    currencies = [*known, "unheard_of"] if scene.happens(0.2) else known
    for _ in range(4):
        price = {currency: scene.random.randint(1, 6_000) for currency in currencies}
        currency = scene.random.choice(currencies)
        commands = [
            ledger.GrantRunes(price[currency], "a test", currency=currency),
            ledger.Pay(price, ledger.SHOP, "test", "test"),
            ledger.TakeBack(price, ledger.MINT, "test", "test"),
        ]
        scene.start(_send(scene, wallet, scene.random.choice(commands)))
        yield scene.wait(0, 0.05)


def _send(scene: Scene, wallet: str, command: Command) -> Script:
    yield scene.send(wallet, command, actor=scene.operator)


def _variant(event: Event, state: Any) -> str:
    match event:
        case ledger.Movement():
            return event.purpose
        case ledger.HoldDeclined():
            return event.code
    return ""


SCENES = Scenes({_race_in_a_wallet: 0.7}, open_figures=["runes_in_escrow", "runes_held"], variant=_variant)
