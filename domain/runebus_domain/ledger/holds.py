"""Holds: amounts that are set aside for an escrow, and then either captured or released."""

from runebus_contracts import ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import LedgerCode
from runebus_contracts.messages import Event
from runebus_contracts.players import BAD_AMOUNT
from runebus_domain.ledger.wallet import Wallet


def place(wallet: Wallet, command: ledger.Hold) -> list[Event] | Refusal:
    if command.hold in wallet.holds:
        return Refusal(LedgerCode.HOLD_EXISTS, f"the hold {command.hold} is open already")
    currency, available = command.currency, wallet.available_in(command.currency)
    if command.hold in wallet.closed:
        code = LedgerCode.HOLD_CLOSED
    elif len(wallet.holds) >= ledger.MAX_OPEN_HOLDS:
        code = LedgerCode.TOO_MANY_HOLDS
    elif command.amount > available:
        code = LedgerCode.INSUFFICIENT_RUNES
    else:
        return [
            ledger.HoldPlaced(
                command.hold, command.amount, command.account, command.cause, currency, command.purpose
            )
        ]
    return [ledger.HoldDeclined(command.hold, command.amount, command.cause, code, available, currency)]


def capture(wallet: Wallet, command: ledger.Capture) -> list[Event] | Refusal:
    if (hold := wallet.holds.get(command.hold)) is None:
        if command.hold in wallet.closed:
            return Refusal(LedgerCode.HOLD_CLOSED, f"the hold {command.hold} is closed")
        return Refusal(LedgerCode.UNKNOWN_HOLD, f"there is no hold {command.hold}")
    amount = command.amount or hold.amount
    if amount > hold.amount:
        return Refusal(
            BAD_AMOUNT, f"the hold {hold.hold} has {hold.amount:,} {hold.currency}, not {amount:,}"
        )
    return [
        ledger.HoldCaptured(hold.hold, amount, hold.cause, hold.currency),
        *wallet.debit(amount, hold.currency, hold.account, hold.purpose, hold.cause),
    ]


def release(wallet: Wallet, command: ledger.Release) -> list[Event] | Refusal:
    if (hold := wallet.holds.get(command.hold)) is not None:
        return [ledger.HoldReleased(hold.hold, hold.amount, hold.cause, hold.currency)]
    if wallet.closed.get(command.hold):
        return Refusal(LedgerCode.HOLD_CLOSED, f"the hold {command.hold} has been captured")
    return [ledger.HoldReleased(command.hold, 0, None)]
