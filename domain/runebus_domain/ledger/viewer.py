"""What a wallet's owner may see. Nobody else but an operator sees anything of it."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import ledger
from runebus_contracts.messages import Event
from runebus_domain.ledger.minting import why_no_claim
from runebus_domain.ledger.terms import DAY_MS, LedgerTerms
from runebus_domain.ledger.wallet import Purse, Wallet


class CurrencyView(Struct, frozen=True):
    """A `retired` currency is one that the content no longer has."""

    name: str
    balance: int
    held: int
    available: int
    holds: tuple[ledger.HoldPlaced, ...]
    retired: bool


class WalletView(Struct, frozen=True):
    """`claimable` and `loot_left` are the runes that can still be claimed and looted today.

    `why_no_claim` is null if there are runes to claim. `changes_at` is when the day ends, in ms since 1970.
    All of that is of runes. `currencies` has each of the others, by its id.
    """

    balance: int
    held: int
    available: int
    holds: tuple[ledger.HoldPlaced, ...]
    claimable: int
    loot_left: int
    why_no_claim: str | None
    changes_at: int
    currencies: dict[str, CurrencyView]


def view(
    wallet: Wallet, terms: LedgerTerms, at: int, currencies: Mapping[str, ledger.CurrencyTerms] = {}
) -> WalletView:
    """A currency that the wallet hasn't used shows the amount that it will start with."""
    if not wallet.opened:
        wallet = replace(wallet, balance=terms.starting_runes)
    refusal = why_no_claim(wallet, terms, at)
    return WalletView(
        wallet.balance,
        wallet.held,
        wallet.available,
        _holds(wallet, ledger.RUNES),
        0 if refusal else terms.claim_runes,
        max(terms.daily_loot - wallet.loot_on(at // DAY_MS), 0),
        refusal.message if refusal else None,
        (at // DAY_MS + 1) * DAY_MS,
        _other_currencies(wallet, currencies),
    )


def _holds(wallet: Wallet, currency: str) -> tuple[ledger.HoldPlaced, ...]:
    return tuple(hold for hold in wallet.holds.values() if hold.currency == currency)


def _other_currencies(wallet: Wallet, listed: Mapping[str, ledger.CurrencyTerms]) -> dict[str, CurrencyView]:
    purses = {
        currency: Purse(
            terms.name, wallet.balance_in(currency) + (0 if wallet.has(currency) else terms.starting)
        )
        for currency, terms in listed.items()
    }
    purses |= {
        currency: purse
        for currency, purse in wallet.purses.items()
        if currency not in listed and purse.balance
    }
    views = {}
    for currency, purse in purses.items():
        held, holds = wallet.held_in(currency), _holds(wallet, currency)
        views[currency] = CurrencyView(
            purse.name or currency, purse.balance, held, purse.balance - held, holds, currency not in listed
        )
    return views


def redact(event: Event) -> Event | None:
    """The owner reads why an operator acted, but not who it was."""
    match event:
        case ledger.BalanceRead():
            return None
        case ledger.Movement(by=str()) | ledger.CorrectionFellShort():
            return replace(event, by="operator")
    return event if isinstance(event, ledger.EVENTS) else None
