"""Entry fees: which matches have one, who has agreed to it, and what a finished match owes each seat."""

from collections.abc import Mapping, Sequence

from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import LedgerCode
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Mode
from runebus_contracts.pots import Pot, Share, share_pot
from runebus_domain.kernel import Sources
from runebus_domain.matchmaking.terms import current_content

NO_BOTS = Refusal(MatchmakingCode.BAD_POT, "a bot has no wallet, so a match with one has no entry fee")
NAME_NEEDED = Refusal(MatchmakingCode.ACCOUNT_NEEDED, "a match with an entry fee needs a named account")


def pots_of(game: str, sources: Sources) -> Mapping[str, Pot]:
    """By mode."""
    return {str(mode): pot for mode, pot in current_content(sources).pots.get(game, {}).items()}


def pot_for(game: str, mode: Mode, sources: Sources) -> Pot | None:
    return pots_of(game, sources).get(mode)


def why_not_agreed(pot: Pot | None, fee: Mapping[str, int]) -> Refusal | None:
    if fee == (pot.price if pot else {}):
        return None
    cause = "this match has no entry fee"
    if pot is not None:
        cause = f"the entry fee is {amount_in_words(pot.fee, pot.currency)}, and you haven't agreed to that"
    return Refusal(MatchmakingCode.FEE_NOT_AGREED, cause)


def why_unaffordable(available: int, fee: int, currency: str) -> Refusal | None:
    cause = f"the entry fee is {amount_in_words(fee, currency)}, and you have {available:,}"
    return Refusal(LedgerCode.INSUFFICIENT_RUNES, cause) if available < fee else None


def shares_by_seat(
    pot: Pot, ranks: Sequence[int], teams: Sequence[int], left: Sequence[int]
) -> list[Share] | None:
    """None if no seat ranks above another, and the fees go back. A seat that `left` forfeits its share."""
    if len(set(ranks)) == 1:
        return None
    seats = range(len(ranks))
    stayed = [seat for seat in seats if seat not in left] or list(seats)
    sides = [teams[seat] for seat in stayed] if teams else ()
    shares = share_pot(pot.fee * len(ranks), [ranks[seat] for seat in stayed], pot.shares, pot.rake, sides)
    by_seat = dict(zip(stayed, shares, strict=True))
    return [by_seat.get(seat, Share(0, 0)) for seat in seats]


def amount_in_words(amount: int, currency: str) -> str:
    return f"{amount:,} {currency.replace('_', ' ')}"


def pot_in_words(pot: Pot) -> str:
    rake = f"The house keeps {pot.rake}% of the pot. " if pot.rake else ""
    whole = "the rest" if pot.rake else "the pot"
    if len(pot.shares) == 1:
        shares = f"First place takes {whole}."
    else:
        shares = (
            f"From first place down, {whole} is shared as {', '.join(f'{each}%' for each in pot.shares)}."
        )
    return f"The entry fee is {amount_in_words(pot.fee, pot.currency)}. {rake}{shares}"
