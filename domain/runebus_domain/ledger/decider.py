from functools import reduce
from itertools import filterfalse

from runebus_contracts import ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context, OwnedDecider
from runebus_domain.ledger import currencies, holds, minting, payments
from runebus_domain.ledger.terms import current_content
from runebus_domain.ledger.wallet import Wallet, evolve


def decide(wallet: Wallet, command: Command, context: Context) -> list[Event] | Refusal:
    named = currencies.named_by(command)
    # Content is read only for a currency that is new to the wallet, so an entry costs no look-up.
    if wallet.opened and all(map(wallet.has, named)):
        return _decide(wallet, command, context)
    opening = currencies.opening(wallet, named, context)
    wallet = reduce(evolve, opening, wallet)
    if not _is_never_refused(command):
        for currency in filterfalse(wallet.has, named):
            return currencies.unknown(currency, current_content(context.sources))
    events = _decide(wallet, command, context)
    return events if isinstance(events, Refusal) else opening + events


def _is_never_refused(command: Command) -> bool:
    """A saga waits for these, whatever has become of their currency."""
    return (
        command.owed
        if isinstance(command, ledger.Credit)
        else isinstance(command, ledger.Pay | ledger.TakeBack)
    )


def _decide(wallet: Wallet, command: Command, context: Context) -> list[Event] | Refusal:
    match command:
        case ledger.Debit():
            return payments.debit(wallet, command)
        case ledger.Credit(amount, account, purpose, cause, currency, by, reason):
            return wallet.credit(amount, currency, account, purpose, cause, by, reason)
        case ledger.Pay():
            return payments.pay(wallet, command)
        case ledger.PayOut():
            return payments.pay_out(wallet, command)
        case ledger.TakeBack():
            return payments.take_back(wallet, command)
        case ledger.ReadBalance(cause, currency):
            balance, available = wallet.balance_in(currency), wallet.available_in(currency)
            return [ledger.BalanceRead(balance, available, cause, currency)]
        case ledger.Hold():
            return holds.place(wallet, command)
        case ledger.Capture():
            return holds.capture(wallet, command)
        case ledger.Release():
            return holds.release(wallet, command)
        case ledger.CreditLoot():
            return minting.loot(wallet, command, context)
        case ledger.ClaimDaily():
            return minting.claim(wallet, context)
        case ledger.GrantRunes() | ledger.CorrectRunes():
            return minting.by_operator(wallet, command, context)
    assert isinstance(command, ledger.OpenWallet)
    return []


WALLET = OwnedDecider(
    kind=ledger.KIND,
    initial=Wallet(),
    commands=ledger.COMMANDS,
    events=ledger.EVENTS,
    decide=decide,
    evolve=evolve,
    may_rest=lambda wallet: not wallet.holds,
)
