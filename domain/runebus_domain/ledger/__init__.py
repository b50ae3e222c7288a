"""The rules of the rune ledger: one wallet for each player, in double entry."""

from runebus_domain.ledger.books import Books
from runebus_domain.ledger.decider import WALLET
from runebus_domain.ledger.terms import CONTENT, NAME, LedgerTerms, current_terms
from runebus_domain.ledger.viewer import WalletView, redact, view
from runebus_domain.ledger.wallet import Wallet

__all__ = [
    "CONTENT",
    "NAME",
    "WALLET",
    "Books",
    "LedgerTerms",
    "Wallet",
    "WalletView",
    "current_terms",
    "redact",
    "view",
]
