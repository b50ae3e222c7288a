"""The ledger's content: the figures that decide when runes are minted."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.ledger import MAX_AMOUNT, Amount
from runebus_domain.kernel import ContentFolder, Sources

NAME = "ledger"
DAY_MS = 24 * 60 * 60 * 1000

_Runes = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]


class LedgerTerms(Struct, frozen=True, forbid_unknown_fields=True):
    starting_runes: _Runes
    claim_below: _Runes
    claim_runes: Amount
    daily_loot: _Runes


class LedgerContent(Struct, frozen=True, forbid_unknown_fields=True):
    terms: LedgerTerms


CONTENT = ContentFolder(LedgerContent, Path(__file__).parent / "content")


def current_terms(sources: Sources) -> LedgerTerms:
    return sources.content(sources.current_content(NAME), LedgerContent).terms
