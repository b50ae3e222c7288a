from functools import reduce

from runebus_contracts import ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context, OwnedDecider
from runebus_domain.ledger import holds, minting
from runebus_domain.ledger.wallet import Wallet, evolve


def decide(wallet: Wallet, command: Command, context: Context) -> list[Event] | Refusal:
    if wallet.opened:
        return _decide(wallet, command, context)
    opening = minting.opening(context)
    events = _decide(reduce(evolve, opening, wallet), command, context)
    return events if isinstance(events, Refusal) else opening + events


def _decide(wallet: Wallet, command: Command, context: Context) -> list[Event] | Refusal:
    match command:
        case ledger.Debit(amount, account, purpose, cause):
            if amount > wallet.available:
                return [ledger.DebitDeclined(amount, account, purpose, cause, wallet.available)]
            return [ledger.RunesDebited(amount, account, purpose, cause, wallet.balance - amount)]
        case ledger.Credit(amount, account, purpose, cause):
            return [ledger.RunesCredited(amount, account, purpose, cause, wallet.balance + amount)]
        case ledger.ReadBalance():
            return [ledger.BalanceRead(wallet.balance, wallet.available, command.cause)]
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
