"""A wallet's state. It has a fixed greatest size: its history is in its stream."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import ledger
from runebus_contracts.messages import Event


class Wallet(Struct, frozen=True):
    """`closed` has the latest holds that are over, oldest first, each with whether it was captured."""

    opened: bool = False
    balance: int = 0
    holds: Mapping[str, ledger.HoldPlaced] = {}
    closed: Mapping[str, bool] = {}
    claim_day: int = -1
    loot_day: int = -1
    loot: int = 0

    @property
    def held(self) -> int:
        return sum(hold.amount for hold in self.holds.values())

    @property
    def available(self) -> int:
        return self.balance - self.held

    def loot_on(self, day: int) -> int:
        return self.loot if day <= self.loot_day else 0


def evolve(wallet: Wallet, event: Event) -> Wallet:
    match event:
        case ledger.Movement():
            return replace(wallet, balance=event.balance)
        case ledger.WalletOpened():
            return replace(wallet, opened=True)
        case ledger.HoldPlaced():
            return replace(wallet, holds={**wallet.holds, event.hold: event})
        case ledger.HoldCaptured() | ledger.HoldReleased() | ledger.HoldDeclined():
            return _close(wallet, event.hold, isinstance(event, ledger.HoldCaptured))
        case ledger.LootCounted():
            return replace(wallet, loot_day=event.day, loot=wallet.loot_on(event.day) + event.amount)
        case ledger.DailyClaimed():
            return replace(wallet, claim_day=event.day)
    return wallet


def _close(wallet: Wallet, hold: str, captured: bool) -> Wallet:
    closed = dict(wallet.closed)
    closed.setdefault(hold, captured)
    if len(closed) > ledger.CLOSED_HOLDS_KEPT:
        del closed[next(iter(closed))]
    holds = {name: placed for name, placed in wallet.holds.items() if name != hold}
    return replace(wallet, holds=holds, closed=closed)
