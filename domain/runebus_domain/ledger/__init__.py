"""The rules of the ledger: one wallet for each player, in double entry."""

from runebus_domain.ledger.books import Books
from runebus_domain.ledger.decider import WALLET
from runebus_domain.ledger.terms import (
    CONTENT,
    NAME,
    LedgerContent,
    LedgerTerms,
    current_content,
    current_terms,
)
from runebus_domain.ledger.viewer import WalletView, redact, view
from runebus_domain.ledger.wallet import Wallet

__all__ = [
    "CONTENT",
    "NAME",
    "WALLET",
    "Books",
    "LedgerContent",
    "LedgerTerms",
    "Wallet",
    "WalletView",
    "current_content",
    "current_terms",
    "redact",
    "view",
]
