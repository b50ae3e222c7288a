from collections.abc import Collection
from functools import partial

from runebus_contracts import tournaments as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.messages import Command, Event, PlayerCommand, type_name
from runebus_contracts.players import is_player
from runebus_contracts.tournaments import TournamentCode
from runebus_domain.kernel import AggregateDecider, Context, acting_operator
from runebus_domain.tournaments import creation, endings, entries, rounds
from runebus_domain.tournaments.creation import Games
from runebus_domain.tournaments.state import Draft, Snapshot, Tournament, evolve, from_snapshot, to_snapshot

Entry = messages.JoinTournament | messages.CheckIn | messages.WithdrawEntry


def decide(
    games: Games, services: Collection[str], state: Tournament | None, command: Command, context: Context
) -> list[Event] | Refusal:
    if not (isinstance(command, PlayerCommand) or _is_trusted(context)):
        return Refusal(Code.FORBIDDEN, f"only a service or an operator may send {type_name(command)}")
    if isinstance(command, messages.CreateTournament):
        if state is not None:
            return Refusal(TournamentCode.TOURNAMENT_EXISTS, f"{context.stream} exists already")
        return _create(games, services, command, context)
    if state is None:
        return Refusal(TournamentCode.UNKNOWN_TOURNAMENT, f"there is no tournament {context.stream}")
    draft = Draft(state)
    return _decide(games, draft, command, context) or draft.events


def _is_trusted(context: Context) -> bool:
    return is_service(context.actor) or is_operator(context.actor)


def _create(
    games: Games, services: Collection[str], command: messages.CreateTournament, context: Context
) -> list[Event] | Refusal:
    if isinstance(created := creation.create(games, services, command, context), Refusal):
        return created
    draft = Draft(evolve(None, created))
    if created.terms.starts_at != context.at or created.edition > 1:
        entries.start_if_full(draft, context)
    elif refusal := entries.start(draft, context):
        return refusal
    return [created, *draft.events]


def _decide(games: Games, draft: Draft, command: Command, context: Context) -> Refusal | None:
    state = draft.state
    match command:
        case messages.ReportMatch():
            return rounds.note_match(draft, command, context)
        case messages.ReportFee():
            return entries.note_fee(draft, command, context)
        case messages.ReportEdition():
            return endings.note_edition(draft, command)
        case Wake():
            return _wake(draft, command, context)
        case _ if state.is_over:
            how = "has finished" if state.progress.status == "finished" else "was cancelled"
            return Refusal(TournamentCode.TOURNAMENT_OVER, f"the tournament {how}")
        case messages.PairRound():
            return rounds.pair(draft, command, context)
        case messages.StartTournament():
            return entries.start(draft, context) if state.is_open else entries.STARTED
        case messages.CancelTournament():
            return _cancel(draft, command, context)
    assert isinstance(command, Entry)
    return _for_entrant(games, draft, command, context)


def _wake(draft: Draft, wake: Wake, context: Context) -> Refusal | None:
    if wake.due != alarm(draft.state):
        return Refusal(Code.STALE_ALARM, "the alarm has been moved or is no longer needed")
    if draft.state.is_open:
        entries.wake(draft, wake, context)
    else:
        rounds.open_round(draft, context)
    return None


def _cancel(draft: Draft, command: messages.CancelTournament, context: Context) -> Refusal | None:
    if isinstance(by := acting_operator(command.by, context), Refusal):
        return by
    if command.keep_series and draft.state.is_open:
        endings.order_next_edition(draft, context)
    endings.cancel(draft, command.reason, by, context)
    return None


def _for_entrant(games: Games, draft: Draft, command: Entry, context: Context) -> Refusal | None:
    player = command.player or context.actor
    if player != context.actor and not _is_trusted(context):
        return Refusal(Code.FORBIDDEN, "only a service or an operator may act for another player")
    if isinstance(command, messages.WithdrawEntry):
        return entries.withdraw(draft, player, "withdrew" if player == context.actor else "removed")
    if not is_player(player):
        return Refusal(Code.BAD_COMMAND, f"{player} is no player; name one in `player`")
    if isinstance(command, messages.CheckIn):
        return entries.check_in(draft, player)
    return entries.join(games, draft, player, command, context)


def alarm(state: Tournament | None) -> int | None:
    if state is None:
        return None
    if state.progress.status == "registering" and state.terms.check_in_seconds:
        return entries.check_in_opens(state)
    return state.progress.starts_at if state.is_open else state.progress.resumes_at


def tournament_decider(games: Games, services: Collection[str]) -> AggregateDecider[Tournament | None]:
    return AggregateDecider[Tournament | None](
        kind=messages.KIND,
        initial=None,
        commands=messages.COMMANDS,
        events=messages.EVENTS,
        decide=partial(decide, games, services),
        evolve=evolve,
        alarm=alarm,
        has_ended=lambda state: state is not None and state.is_over and not state.paying,
        stored=(Snapshot, to_snapshot, from_snapshot),
    )


# For readers: folding a tournament needs no game.
TOURNAMENT = tournament_decider({}, ())
