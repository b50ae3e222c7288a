"""How a tournament ends: with prizes or with refunds, and with its next edition if it recurs."""

import hashlib
from collections.abc import Iterable

from msgspec.structs import replace

from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.errors import Refusal
from runebus_contracts.players import is_player
from runebus_contracts.pots import Share, share_pot
from runebus_domain.kernel import Context
from runebus_domain.tournaments.standings import standings
from runebus_domain.tournaments.state import Draft, Entrant


def refund(draft: Draft, entrants: Iterable[Entrant]) -> None:
    terms = draft.state.terms
    payers = [each for each in entrants if terms.fee and is_player(each.player)]
    draft.add(*(messages.FeeRefunded(each.player, each.entry, terms.fee, terms.currency) for each in payers))


def finish(draft: Draft, context: Context) -> None:
    """Prizes pass over bots, and those who have left. With nobody to win the pool, the fees go back."""
    state, terms = draft.state, draft.state.terms
    table = standings(state)
    winners = [each for each in table if is_player(each.player) and not state.entrants[each.player].left]
    shares = [Share(0, 0)] * len(winners)
    if not winners:
        refund(draft, state.people())
    elif state.progress.pool:
        shares = share_pot(state.progress.pool, [each.rank for each in winners], terms.shares, terms.rake)
    for place, (winner, share) in enumerate(zip(winners, shares, strict=True)):
        bundle = terms.prizes[place] if place < len(terms.prizes) else Bundle()
        if any(share) or bundle:
            draft.add(
                messages.PrizeAwarded(terms.name, winner.player, winner.rank, *share, terms.currency, bundle)
            )
    draft.add(messages.TournamentFinished(terms.name, tuple(table), context.at))


def cancel(draft: Draft, reason: str, by: str | None, context: Context) -> None:
    state = draft.state
    boards = state.boards(len(state.rounds)) if state.rounds else []
    unfinished = tuple(each.match for each in boards if each.match and each.outcome is None)
    players = tuple(each.player for each in state.people())
    refund(draft, state.people())
    draft.add(messages.TournamentCancelled(state.terms.name, reason, by, players, unfinished, context.at))


def order_next_edition(draft: Draft, context: Context) -> None:
    """Editions whose time has passed, as it does in an outage, are skipped."""
    created, terms = draft.state.progress.created, draft.state.terms
    if terms.every_seconds is None or terms.starts_at is None or created.edition == terms.editions:
        return
    period = terms.every_seconds * 1000
    starts_at = terms.starts_at + period * (1 + max(context.at - terms.starts_at, 0) // period)
    token = hashlib.blake2b(context.stream.encode(), digest_size=8).hexdigest()
    create = messages.CreateTournament(replace(terms, starts_at=starts_at), created.by, created.edition + 1)
    draft.add(messages.NextEditionOrdered(f"{context.stream.rpartition('.')[0]}.{token}", create))


def note_edition(draft: Draft, report: messages.ReportEdition) -> Refusal | None:
    if report.tournament != draft.state.progress.next_edition:
        return Refusal(messages.TournamentCode.STALE_REPORT, f"{report.tournament} isn't its next edition")
    draft.add(messages.NextEditionRefused(report.tournament, report.fault))
    return None
