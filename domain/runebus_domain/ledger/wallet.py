"""A wallet's state. It has a fixed greatest size: its history is in its stream."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import ledger
from runebus_contracts.ledger import RUNES
from runebus_contracts.messages import Event


class Purse(Struct, frozen=True):
    """A currency other than runes. Its name is kept for the day when the content no longer has it.

    One with no name has only been paid what was owed, and opens when the content has its currency again.
    """

    name: str = ""
    balance: int = 0


_NO_PURSE = Purse()


class Wallet(Struct, frozen=True):
    """`balance`, `held` and `available` are in runes.

    `closed` has the latest holds that are over, oldest first, each with whether it was captured.
    """

    opened: bool = False
    balance: int = 0
    holds: Mapping[str, ledger.HoldPlaced] = {}
    closed: Mapping[str, bool] = {}
    claim_day: int = -1
    loot_day: int = -1
    loot: int = 0
    purses: Mapping[str, Purse] = {}

    @property
    def held(self) -> int:
        return self.held_in(RUNES)

    @property
    def available(self) -> int:
        return self.available_in(RUNES)

    def has(self, currency: str) -> bool:
        return self.opened if currency == RUNES else bool(self.purses.get(currency, _NO_PURSE).name)

    def balance_in(self, currency: str) -> int:
        if currency == RUNES:
            return self.balance
        return self.purses.get(currency, _NO_PURSE).balance

    def held_in(self, currency: str) -> int:
        return sum(hold.amount for hold in self.holds.values() if hold.currency == currency)

    def available_in(self, currency: str) -> int:
        return self.balance_in(currency) - (self.held_in(currency) if self.holds else 0)

    def credit(
        self,
        amount: int,
        currency: str,
        account: str,
        purpose: str,
        cause: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> list[Event]:
        """The entry, or none for an amount of 0."""
        if not amount:
            return []
        entry = (amount, account, purpose, cause, self.balance_in(currency) + amount, by, reason)
        if currency == RUNES:
            return [ledger.RunesCredited(*entry)]
        return [ledger.CurrencyCredited(*entry, currency=currency)]

    def debit(
        self,
        amount: int,
        currency: str,
        account: str,
        purpose: str,
        cause: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> list[Event]:
        entry = (amount, account, purpose, cause, self.balance_in(currency) - amount, by, reason)
        if currency == RUNES:
            return [ledger.RunesDebited(*entry)]
        return [ledger.CurrencyDebited(*entry, currency=currency)]

    def loot_on(self, day: int) -> int:
        return self.loot if day <= self.loot_day else 0


def evolve(wallet: Wallet, event: Event) -> Wallet:
    match event:
        case ledger.RunesCredited() | ledger.RunesDebited():
            return replace(wallet, balance=event.balance)
        case ledger.CurrencyCredited() | ledger.CurrencyDebited():
            purse = replace(wallet.purses.get(event.currency, _NO_PURSE), balance=event.balance)
            return replace(wallet, purses={**wallet.purses, event.currency: purse})
        case ledger.CurrencyOpened():
            purse = Purse(event.name, wallet.balance_in(event.currency))
            return replace(wallet, purses={**wallet.purses, event.currency: purse})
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
