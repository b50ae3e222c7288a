"""Which currencies a wallet has. It takes each up once: when it opens, or when a command first names it."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from runebus_contracts import ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import MINT, RUNES, LedgerCode, Purpose
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context
from runebus_domain.ledger.terms import LedgerContent, current_content
from runebus_domain.ledger.wallet import Wallet


class CurrencyInfo(Struct, frozen=True):
    id: str
    name: str
    starting: int


class CurrencyList(Struct, frozen=True):
    currencies: list[CurrencyInfo]


def list_currencies(content: LedgerContent) -> CurrencyList:
    others = (CurrencyInfo(id, each.name, each.starting) for id, each in content.currencies.items())
    return CurrencyList([CurrencyInfo(RUNES, ledger.RUNES_NAME, content.terms.starting_runes), *others])


def named_by(command: Command) -> Collection[str]:
    if isinstance(command, ledger.Pay):
        return command.price
    if isinstance(command, ledger.TakeBack):
        return command.amounts
    return (getattr(command, "currency", RUNES),)


def opening(wallet: Wallet, named: Iterable[str], context: Context) -> list[Event]:
    """What comes before the events of a command that names a currency which the wallet hasn't."""
    content = current_content(context.sources)
    events: list[Event] = []
    if not wallet.opened:
        runes, named = content.terms.starting_runes, content.currencies
        events += [ledger.WalletOpened(), *wallet.credit(runes, RUNES, MINT, Purpose.START, context.stream)]
    for currency in sorted(named):
        if not wallet.has(currency) and (terms := content.currencies.get(currency)):
            events.append(ledger.CurrencyOpened(currency, terms.name))
            events += wallet.credit(terms.starting, currency, MINT, Purpose.START, context.stream)
    return events


def unknown(currency: str, content: LedgerContent) -> Refusal:
    known = ", ".join(ledger.currency_names(content))
    return Refusal(LedgerCode.UNKNOWN_CURRENCY, f"no currency is called {currency!r}; there are: {known}")


def why_unknown(currency: str, wallet: Wallet, content: LedgerContent) -> Refusal | None:
    """For readers. A wallet keeps a currency that the content no longer has."""
    is_known = currency in ledger.currency_names(content) or currency in wallet.purses
    return None if is_known else unknown(currency, content)
