"""What a wallet's owner may see. Nobody else but an operator sees anything of it."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import ledger
from runebus_contracts.messages import Event
from runebus_domain.ledger.minting import why_no_claim
from runebus_domain.ledger.terms import DAY_MS, LedgerTerms
from runebus_domain.ledger.wallet import Wallet


class WalletView(Struct, frozen=True):
    """`claimable` and `loot_left` are the runes that can still be claimed and looted today.

    `why_no_claim` is null if there are runes to claim. `changes_at` is when the day ends, in ms since 1970.
    """

    balance: int
    held: int
    available: int
    holds: tuple[ledger.HoldPlaced, ...]
    claimable: int
    loot_left: int
    why_no_claim: str | None
    changes_at: int


def view(wallet: Wallet, terms: LedgerTerms, at: int) -> WalletView:
    """A wallet that hasn't been used shows the runes that it will open with."""
    if not wallet.opened:
        wallet = replace(wallet, balance=terms.starting_runes)
    refusal = why_no_claim(wallet, terms, at)
    return WalletView(
        wallet.balance,
        wallet.held,
        wallet.available,
        tuple(wallet.holds.values()),
        0 if refusal else terms.claim_runes,
        max(terms.daily_loot - wallet.loot_on(at // DAY_MS), 0),
        refusal.message if refusal else None,
        (at // DAY_MS + 1) * DAY_MS,
    )


def redact(event: Event) -> Event | None:
    """The owner reads why an operator acted, but not who it was."""
    match event:
        case ledger.BalanceRead():
            return None
        case ledger.Movement(by=str()) | ledger.CorrectionFellShort():
            return replace(event, by="operator")
    return event if isinstance(event, ledger.EVENTS) else None
