"""One period of a board: it runs, ends, closes once its last scores are in, and awards its places."""

from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import leaderboards as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.leaderboards import BoardCode, PeriodTerms, period_stream
from runebus_contracts.messages import Event
from runebus_domain.kernel import AggregateDecider, Context
from runebus_domain.leaderboards.content import current_content

# How often a running period looks for a change to its schedule.
CHECK_MS = 60 * 60 * 1000
# An ended one asks whether its scores are all in, less and less often.
FIRST_WAIT_MS = 1_000
LONGEST_WAIT_MS = 60_000


class BoardPeriod(Struct, frozen=True):
    terms: PeriodTerms | None = None
    status: Literal["running", "ended", "closed", "paid"] = "running"
    check_at: int | None = None
    waits: int = 0
    awarded: int = 0


def decide(period: BoardPeriod, command: Any, context: Context) -> list[Event] | Refusal:
    if not (is_service(context.actor) or is_operator(context.actor)):
        return Refusal(Code.FORBIDDEN, "only a service or an operator may command a leaderboard")
    if isinstance(command, messages.SetBarred):
        if context.stream != messages.PLAYERS:
            return Refusal(Code.FORBIDDEN, f"set_barred is for {messages.PLAYERS}")
        return [messages.BarredSet(command.player, command.barred)]
    if (terms := period.terms) is None:
        return _open(command, context)
    match command:
        case messages.OpenPeriod():
            return Refusal(BoardCode.PERIOD_EXISTS, "the period has been opened already")
        case messages.AwardPlaces():
            return _award(period, terms, command)
        case _ if period.status in ("closed", "paid"):
            return Refusal(BoardCode.PERIOD_OVER, "the period is closed, and its ranks are final")
        case Wake() if command.due == period.check_at:
            return _check(period, terms, context)
        case messages.AddScores():
            return _add(terms, command, context)
        case messages.RemoveScores():
            return [messages.ScoresRemoved(command.cause)]
        case messages.ClosePeriod() if period.status == "ended" and command.ends == terms.ends:
            return [messages.PeriodClosed(terms)]
    return Refusal(BoardCode.NOT_DUE, "it isn't time for that")


def _open(command: Any, context: Context) -> list[Event] | Refusal:
    terms = None
    if isinstance(command, messages.OpenPeriod):
        terms = command.terms
    elif isinstance(command, messages.AddScores):
        board = context.stream.removeprefix(f"{messages.PARTITION}.").rpartition("-")[0]
        terms = current_content(context.sources).terms_at(board, command.at)
    if terms is None or context.stream != period_stream(terms.board, terms.starts):
        return Refusal(BoardCode.NO_SUCH_PERIOD, "no leaderboard has this period")
    opened = messages.PeriodOpened(terms, _next_check(terms, context.at))
    return [opened] if isinstance(command, messages.OpenPeriod) else [opened, _added(command)]


def _add(terms: PeriodTerms, command: messages.AddScores, context: Context) -> list[Event] | Refusal:
    present = terms if _holds(terms, command.at) else _present(terms, context)
    if not _holds(present, command.at):
        return Refusal(BoardCode.PERIOD_OVER, "the time of these scores is outside the period")
    return [*_changes(terms, present), _added(command)]


def _added(command: messages.AddScores) -> Event:
    return messages.ScoresAdded(command.cause, command.at, command.scores)


def _holds(terms: PeriodTerms, at: int) -> bool:
    return terms.starts <= at and (terms.ends is None or at < terms.ends)


def _check(period: BoardPeriod, terms: PeriodTerms, context: Context) -> list[Event]:
    present = _present(terms, context)
    if present.ends is None or context.at < present.ends:
        return [*_changes(terms, present), messages.PeriodChecked(_next_check(present, context.at))]
    wait = min(FIRST_WAIT_MS << min(period.waits, 16), LONGEST_WAIT_MS)
    return [*_changes(terms, present), messages.PeriodEnded(present.ends, present.source, context.at + wait)]


def _present(terms: PeriodTerms, context: Context) -> PeriodTerms:
    """As the content has them now. If it has no period with this start, the last terms stand."""
    if (found := current_content(context.sources).terms_from(terms.board, terms.starts)) is None:
        return terms
    # The scores so far were added up in this way.
    return replace(found, score=terms.score, order=terms.order)


def _changes(terms: PeriodTerms, present: PeriodTerms) -> list[Event]:
    return [] if present == terms else [messages.PeriodChanged(present)]


def _next_check(terms: PeriodTerms, at: int) -> int:
    return at + CHECK_MS if terms.ends is None else min(terms.ends, at + CHECK_MS)


def _award(period: BoardPeriod, terms: PeriodTerms, command: messages.AwardPlaces) -> list[Event] | Refusal:
    if period.status != "closed" or period.awarded + len(command.places) > command.winners:
        return Refusal(BoardCode.NOT_DUE, "the period has no such places to award")
    prizes = [
        messages.Prize(each.rank, each.player, each.score, bundle)
        for each in command.places
        if (bundle := terms.reward_for(each.rank))
    ]
    if len(prizes) < len(command.places):
        return Refusal(BoardCode.NOT_DUE, "one of these ranks has no reward")
    return [messages.PlacesAwarded(command.players, command.winners, tuple(prizes))]


def evolve(period: BoardPeriod, event: Event) -> BoardPeriod:
    match event:
        case messages.PeriodOpened():
            return BoardPeriod(event.terms, check_at=event.check_at)
        case messages.PeriodChanged():
            return replace(period, terms=event.terms)
        case messages.PeriodChecked():
            return replace(period, status="running", check_at=event.check_at, waits=0)
        case messages.PeriodEnded():
            return replace(period, status="ended", check_at=event.check_at, waits=period.waits + 1)
        case messages.PeriodClosed():
            return replace(period, status="closed", check_at=None)
        case messages.PlacesAwarded():
            awarded = period.awarded + len(event.prizes)
            return replace(period, status="paid" if awarded == event.winners else "closed", awarded=awarded)
    return period


BOARD = AggregateDecider(
    kind=messages.KIND,
    initial=BoardPeriod(),
    commands=messages.COMMANDS,
    events=messages.EVENTS,
    decide=decide,
    evolve=evolve,
    alarm=lambda period: period.check_at,
    has_ended=lambda period: period.status == "paid",
)
