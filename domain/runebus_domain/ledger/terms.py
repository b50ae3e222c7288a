"""The ledger's content: its currencies, and the figures that decide when runes are minted."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.ledger import (
    MAX_AMOUNT,
    MAX_CURRENCIES,
    RUNES,
    RUNES_NAME,
    SERVICE,
    Amount,
    Currency,
    CurrencyTerms,
)
from runebus_domain.kernel import ContentError, ContentFolder, Sources

NAME = SERVICE
DAY_MS = 24 * 60 * 60 * 1000

_Runes = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]


class LedgerTerms(Struct, frozen=True, forbid_unknown_fields=True):
    starting_runes: _Runes
    claim_below: _Runes
    claim_runes: Amount
    daily_loot: _Runes


class LedgerContent(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    terms: LedgerTerms
    currencies: Annotated[dict[Currency, CurrencyTerms], Meta(max_length=MAX_CURRENCIES - 1)] = {}

    def __post_init__(self) -> None:
        if RUNES in self.currencies:
            raise ContentError("currencies.toml", f"{RUNES}: runes are built in, and set in terms.toml")
        named = {RUNES_NAME.casefold(): RUNES}
        for currency, terms in self.currencies.items():
            if (other := named.setdefault(terms.name.casefold(), currency)) != currency:
                raise ContentError("currencies.toml", f"{currency}.name: {other} has this name already")


CONTENT = ContentFolder(LedgerContent, Path(__file__).parent / "content")


def current_content(sources: Sources) -> LedgerContent:
    return sources.content(sources.current_content(NAME), LedgerContent)


def current_terms(sources: Sources) -> LedgerTerms:
    return current_content(sources).terms
