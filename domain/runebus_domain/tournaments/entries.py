"""Joining, paying, checking in and withdrawing, up to the start."""

from runebus_contracts import tournaments as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Refusal
from runebus_contracts.tournaments import TournamentCode
from runebus_domain.kernel import Context, Dice
from runebus_domain.tournaments import endings, rounds
from runebus_domain.tournaments.creation import Games, most_entrants
from runebus_domain.tournaments.schedules import round_count
from runebus_domain.tournaments.state import Draft, Tournament

STARTED = Refusal(TournamentCode.ALREADY_STARTED, "the tournament has started")
_NOT_ENTERED = Refusal(TournamentCode.NOT_ENTERED, "you aren't entered in this tournament")


def why_not_join(state: Tournament, player: str, *, is_guest: bool) -> Refusal | None:
    if player in state.entrants or player in state.paying:
        return Refusal(TournamentCode.ALREADY_ENTERED, "you are entered already")
    if not state.is_open:
        return STARTED
    if len(state.entrants) + len(state.paying) >= most_entrants(state.terms):
        return Refusal(TournamentCode.TOURNAMENT_FULL, "the tournament is full")
    if is_guest and (state.terms.fee or any(state.terms.prizes)):
        return Refusal(
            TournamentCode.ACCOUNT_NEEDED, "a tournament with a fee or prizes needs a named account"
        )
    return None


def takes_decks(games: Games, state: Tournament) -> bool:
    game = games.get(state.terms.game)
    return game is not None and game.collection is not None and "decks" not in (state.terms.setup or {})


def join(
    games: Games, draft: Draft, player: str, command: messages.JoinTournament, context: Context
) -> Refusal | None:
    terms = draft.state.terms
    if refusal := why_not_join(draft.state, player, is_guest=command.as_guest):
        return refusal
    if command.deck is not None and not (context.stored or takes_decks(games, draft.state)):
        return Refusal(TournamentCode.NO_DECKS, "this tournament is played without players' own decks")
    if terms.fee:
        draft.add(messages.FeeRequested(player, context.version, terms.fee, terms.currency, command.deck))
    else:
        draft.add(messages.EntrantJoined(player, context.version, command.deck))
        start_if_full(draft, context)
    return None


def note_fee(draft: Draft, report: messages.ReportFee, context: Context) -> Refusal | None:
    asked = draft.state.paying.get(report.player)
    if asked is None or asked.entry != report.entry:
        return Refusal(TournamentCode.STALE_REPORT, "no such fee is awaited")
    if report.fault is not None:
        draft.add(messages.FeeDeclined(asked.player, report.fault))
    elif draft.state.is_open:
        draft.add(messages.EntrantJoined(asked.player, asked.entry, asked.deck))
        start_if_full(draft, context)
    else:
        draft.add(messages.FeeRefunded(asked.player, asked.entry, asked.amount, asked.currency))
    return None


def check_in(draft: Draft, player: str) -> Refusal | None:
    if (entrant := draft.state.entrants.get(player)) is None:
        return _NOT_ENTERED
    if not draft.state.is_open:
        return STARTED
    if draft.state.progress.status != "checking_in":
        why = "the check-in hasn't opened" if draft.state.terms.check_in_seconds else "there is no check-in"
        return Refusal(TournamentCode.NO_CHECK_IN, why)
    if entrant.checked_in:
        return Refusal(TournamentCode.ALREADY_ENTERED, "you have checked in already")
    draft.add(messages.EntrantCheckedIn(player))
    return None


def withdraw(draft: Draft, player: str, why: messages.WhyLeft) -> Refusal | None:
    if player in draft.state.paying:
        return Refusal(TournamentCode.NOT_ENTERED, "your fee is still being paid; try again in a moment")
    if (entrant := draft.state.entrants.get(player)) is None or entrant.left:
        return _NOT_ENTERED
    # An operator may still take someone out, so that they win no prize.
    if entrant.knocked_out and why == "withdrew":
        return Refusal(TournamentCode.NOT_ENTERED, "you have been knocked out, and have no more matches")
    draft.add(messages.EntrantLeft(player, why))
    if draft.state.is_open:
        endings.refund(draft, [entrant])
    return None


def check_in_opens(state: Tournament) -> int | None:
    starts_at, seconds = state.terms.starts_at, state.terms.check_in_seconds
    return max(starts_at - seconds * 1000, 0) if starts_at is not None and seconds else None


def wake(draft: Draft, alarm: Wake, context: Context) -> None:
    """Nobody loses their place because the servers were away while they could have checked in."""
    state, progress = draft.state, draft.state.progress
    assert progress.starts_at is not None
    window, starts_at = state.terms.check_in_seconds * 1000, progress.starts_at
    if progress.status == "checking_in":
        starts_at += alarm.time_lost(progress.check_in_since)
    elif window and starts_at - context.at < window // 2:
        starts_at = context.at + window
    absent = [each for each in state.people() if window and not each.checked_in]
    if window and starts_at > context.at and (absent or progress.status == "registering"):
        players = tuple(each.player for each in absent)
        draft.add(messages.CheckInOpened(state.terms.name, players, starts_at, context.at))
        return
    draft.add(*(messages.EntrantLeft(each.player, "not_checked_in") for each in absent))
    endings.refund(draft, absent)
    if refusal := start(draft, context):
        endings.order_next_edition(draft, context)
        endings.cancel(draft, refusal.message, None, context)


def start_if_full(draft: Draft, context: Context) -> None:
    terms = draft.state.terms
    if terms.starts_at is None and len(draft.state.entrants) == most_entrants(terms):
        start(draft, context)


def start(draft: Draft, context: Context) -> Refusal | None:
    terms, players = draft.state.terms, [each.player for each in draft.state.in_order()]
    if len(players) < terms.min_entrants:
        why = f"it needs {terms.min_entrants:,} entrants to start, and has {len(players):,}"
        return Refusal(TournamentCode.TOO_FEW_ENTRANTS, why)
    endings.order_next_edition(draft, context)
    seeds = Dice(context.sources.entropy()).shuffled(players, "seeds")
    draft.add(messages.TournamentStarted(seeds, round_count(terms, len(seeds)), context.at))
    rounds.open_round(draft, context)
    return None
