"""From a round's pairs, through what becomes of each match, to the next round."""

from collections.abc import Iterable, Sequence

from runebus_contracts import tournaments as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.match import TOO_LATE
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.players import is_player
from runebus_contracts.tournaments import DRAW, WIN, MatchOrder, MatchPlace, ReportMatch, TournamentCode
from runebus_domain.kernel import Context
from runebus_domain.tournaments import endings, schedules
from runebus_domain.tournaments.schedules import Group
from runebus_domain.tournaments.state import Board, Draft, Tournament

_STALE = Refusal(TournamentCode.STALE_REPORT, "the tournament doesn't wait for that")
_TIMED_OUT = (MatchmakingCode.PAIRING_TIMED_OUT, TOO_LATE)


def open_round(draft: Draft, context: Context) -> None:
    state, round = draft.state, len(draft.state.rounds) + 1
    entrants = len(state.entrants)
    if state.terms.format == "knockout":
        _begin(draft, _seated(state, schedules.bracket(entrants) if round == 1 else _winners(state)), context)
    elif sum(not each.left for each in state.entrants.values()) < 2:
        endings.finish(draft, context)
    elif state.terms.format == "round-robin":
        _begin(draft, schedules.circle(entrants, round), context)
    else:
        draft.add(messages.PairsRequested(round))


def pair(draft: Draft, command: messages.PairRound, context: Context) -> Refusal | None:
    state = draft.state
    if not state.progress.to_pair or command.round != len(state.rounds) + 1:
        return _STALE
    past = schedules.pasts(state)
    if fault := schedules.why_not_swiss(
        command.groups, {seed: past[seed] for seed in state.progress.to_pair}
    ):
        return Refusal(TournamentCode.BAD_PAIRS, fault)
    if command.groups:
        _begin(draft, [schedules.in_seat_order(group, past) for group in command.groups], context)
    else:
        endings.finish(draft, context)
    return None


def _winners(state: Tournament) -> list[Group]:
    seeds = [state.entrants[each.winner].seed for each in state.boards(len(state.rounds)) if each.winner]
    return list(zip(seeds[::2], seeds[1::2], strict=True))


def _seated(state: Tournament, groups: Iterable[Group]) -> list[Group]:
    past = schedules.pasts(state)
    return [schedules.in_seat_order(group, past) for group in groups]


def _begin(draft: Draft, groups: Sequence[Group], context: Context) -> None:
    state = draft.state
    boards = tuple(tuple(state.progress.seeds[seed] for seed in group) for group in groups)
    draft.add(messages.RoundPaired(state.terms.name, len(state.rounds) + 1, boards))
    _play(draft, dict(enumerate(boards, 1)), context)
    _end_round_if_over(draft, context)


def _play(
    draft: Draft, boards: dict[int, tuple[str, ...]], context: Context, decks: dict[str, str] | None = None
) -> None:
    """Order a match for each of these boards of the present round that has two players left to play it."""
    state, terms = draft.state, draft.state.terms
    round, orders = len(state.rounds), []
    for number, players in boards.items():
        entrants = [state.entrants[each] for each in players]
        if len(players) == 1:
            # In a round robin everyone has one, so it is only a rest.
            _decide(draft, round, number, "bye", (0 if terms.format == "round-robin" else WIN,))
        elif any(each.left for each in entrants):
            _forfeit(draft, number, [each.player for each in entrants if each.left])
        else:
            place = MatchPlace(context.stream, round, number, state.rounds[-1][number].attempts + 1)
            own = {each.player: each.deck for each in entrants if each.deck} if decks is None else decks
            orders.append(
                MatchOrder(number, place.match(number % context.sources.partitions()), players, own)
            )
    if orders:
        play = (state.progress.created.seating, terms.rated, terms.setup, terms.turn_seconds, terms.bank)
        draft.add(messages.MatchesOrdered(round, tuple(orders), terms.game, *play))


def _forfeit(draft: Draft, number: int, absent: Sequence[str]) -> None:
    halves = tuple(0 if each in absent else WIN for each in draft.state.rounds[-1][number].players)
    _decide(draft, len(draft.state.rounds), number, "forfeit", halves)


def _decide(
    draft: Draft,
    round: int,
    number: int,
    outcome: messages.Outcome,
    halves: tuple[int, ...],
    timed_out: str | None = None,
) -> None:
    state, winner = draft.state, None
    board = state.rounds[round - 1][number]
    if state.terms.format == "knockout":
        entrants = zip(halves, (state.entrants[each] for each in board.players), strict=True)
        winner = max((own, not each.left, -each.seed, each.player) for own, each in entrants)[-1]
    draft.add(
        messages.BoardDecided(round, number, board.players, halves, outcome, board.match, winner, timed_out)
    )


def _end_round_if_over(draft: Draft, context: Context) -> None:
    state = draft.state
    if state.progress.open_boards or state.is_over:
        return
    draft.add(messages.RoundEnded(len(state.rounds)))
    if len(state.rounds) == state.progress.round_count:
        endings.finish(draft, context)
    elif state.terms.break_seconds:
        draft.add(messages.BreakBegan(context.at + state.terms.break_seconds * 1000))
    else:
        open_round(draft, context)


def note_match(draft: Draft, report: ReportMatch, context: Context) -> Refusal | None:
    state, place = draft.state, messages.place_of(report.match)
    if place is None or not 1 <= place.round <= len(state.rounds):
        return _STALE
    board = state.rounds[place.round - 1].get(place.board)
    if board is None or board.ordered != report.match:
        return _STALE
    if (cancelled := state.progress.cancelled) and cancelled.by and report.news == "began":
        draft.add(messages.StrayMatchFound(report.match, cancelled.by, cancelled.reason))
        return None
    if state.is_over:
        return Refusal(TournamentCode.TOURNAMENT_OVER, "the tournament is over, and its results stand")
    if report.news == "voided":
        return _void(draft, place, board, context) if board.outcome == "played" else _STALE
    if board.outcome is not None or board.begun == (report.news in ("began", "failed")):
        return _STALE
    if report.news == "began":
        draft.add(messages.BoardBegan(place.round, place.board, report.match, board.players))
    elif report.news == "failed":
        _after_failure(draft, place.board, board, report, context)
    elif report.news == "aborted":
        if not _replay(draft, place, board, "aborted", context):
            _decide(draft, place.round, place.board, "no_result", (0, 0))
    elif len(report.ranks) == state.progress.created.seating.seats:
        _after_result(draft, place, board, report, context)
    else:
        return Refusal(TournamentCode.STALE_REPORT, "a result has a rank for each seat")
    _end_round_if_over(draft, context)
    return None


def _replay(
    draft: Draft, place: MatchPlace, board: Board, why: messages.WhyReplayed, context: Context
) -> bool:
    """False if the board has had all its matches. After a draw, the players change seats."""
    assert board.match is not None
    if len(board.earlier) + 1 >= messages.MAX_MATCHES_PER_BOARD:
        return False
    draft.add(messages.BoardReplayed(place.round, place.board, board.match, why))
    _play(draft, {place.board: board.players[::-1] if why == "drawn" else board.players}, context)
    return True


def _after_result(
    draft: Draft, place: MatchPlace, board: Board, report: ReportMatch, context: Context
) -> None:
    state, seats = draft.state, draft.state.progress.created.seating.places
    first, second = (report.ranks[seat] for seat in seats)
    if first == second:
        if state.terms.format != "knockout" or not _replay(draft, place, board, "drawn", context):
            _decide(draft, place.round, place.board, "played", (DRAW, DRAW))
        return
    loser = int(first < second)
    timed_out = board.players[loser] if report.reason == "timeout" or seats[loser] in report.left else None
    _decide(draft, place.round, place.board, "played", (WIN, 0) if loser else (0, WIN), timed_out)
    if timed_out is not None and is_player(timed_out) and place.round < state.progress.round_count:
        entrant = draft.state.entrants[timed_out]
        if entrant.timeouts >= messages.TIMEOUTS_TO_WITHDRAW and not entrant.left:
            draft.add(messages.EntrantLeft(timed_out, "no_show"))


def _after_failure(draft: Draft, number: int, board: Board, report: ReportMatch, context: Context) -> None:
    """The match couldn't be started."""
    fault = report.fault or Refusal("unknown", "no cause was given")
    at_fault = report.at_fault if report.at_fault in board.players else None
    is_barred = fault.code in (MatchmakingCode.SUSPENDED, MatchmakingCode.TOO_MANY_MATCHES)
    if fault.code in _TIMED_OUT:
        _play(draft, {number: board.players}, context, board.decks)
    elif not is_barred and (at_fault in board.decks or (at_fault is None and board.decks)):
        kept = {player: deck for player, deck in board.decks.items() if at_fault not in (None, player)}
        _play(draft, {number: board.players}, context, kept)
    elif at_fault is not None:
        if fault.code == MatchmakingCode.SUSPENDED and not draft.state.entrants[at_fault].left:
            draft.add(messages.EntrantLeft(at_fault, "suspended"))
        _forfeit(draft, number, [at_fault])
    else:
        endings.cancel(draft, f"its matches can't be started: {fault.message}", None, context)


def _void(draft: Draft, place: MatchPlace, board: Board, context: Context) -> Refusal | None:
    state = draft.state
    if place.round == len(state.rounds) and state.progress.open_boards:
        if _replay(draft, place, board, "voided", context):
            return None
    elif state.terms.format == "knockout":
        return Refusal(TournamentCode.STALE_REPORT, "its round is over, so the winner stays in the bracket")
    _decide(draft, place.round, place.board, "voided", (0, 0))
    return None
