"""Credits and debits that another service asks for."""

from runebus_contracts import ledger
from runebus_contracts.ledger import RAKE, Purpose
from runebus_contracts.messages import Event
from runebus_domain.ledger.wallet import Wallet, evolve


def debit(wallet: Wallet, command: ledger.Debit) -> list[Event]:
    amount, currency, entry = (
        command.amount,
        command.currency,
        (command.account, command.purpose, command.cause),
    )
    if amount > (available := wallet.available_in(currency)):
        return [ledger.DebitDeclined(amount, *entry, available, currency)]
    return wallet.debit(amount, currency, *entry)


def pay(wallet: Wallet, command: ledger.Pay) -> list[Event]:
    price, entry = dict(sorted(command.price.items())), (command.account, command.purpose, command.cause)
    events: list[Event] = [ledger.PricePaid(price, *entry)]
    for currency, amount in price.items():
        if amount > (available := wallet.available_in(currency)):
            return [ledger.DebitDeclined(amount, *entry, available, currency)]
        events += wallet.debit(amount, currency, *entry)
    return events


def pay_out(wallet: Wallet, command: ledger.PayOut) -> list[Event]:
    """An account has no stream, so the rake reaches its own from the escrow by way of the wallet."""
    currency, cause = command.currency, command.cause
    events = wallet.credit(command.amount + command.rake, currency, command.account, command.purpose, cause)
    if command.rake:
        events += evolve(wallet, events[0]).debit(command.rake, currency, RAKE, Purpose.RAKE, cause)
    return events


def take_back(wallet: Wallet, command: ledger.TakeBack) -> list[Event]:
    entry = (command.account, command.purpose, command.cause)
    taken, shortfall = {}, {}
    debits: list[Event] = []
    for currency, asked in sorted(command.amounts.items()):
        if amount := min(asked, wallet.available_in(currency)):
            taken[currency] = amount
            debits += wallet.debit(amount, currency, *entry, command.by, command.reason)
        if amount < asked:
            shortfall[currency] = asked - amount
    return [ledger.TakenBack(taken, shortfall, *entry), *debits]
