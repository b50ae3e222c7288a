"""What a finished match, a service's record or a ladder's result gives to the boards."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from runebus_contracts import accounts, bundles, match
from runebus_contracts import leaderboards as messages
from runebus_contracts.leaderboards import MAX_SCORE, ladder_board, period_stream
from runebus_contracts.matchmaking import RecordResult, ResultRecorded, ResultVoided
from runebus_contracts.players import is_player, owner_of
from runebus_contracts.record import Record
from runebus_domain.kernel import GoalCounter, SendCommand, events_in, items_in, value_at
from runebus_domain.leaderboards.content import Board
from runebus_domain.leaderboards.totals import combined

LADDER_EVENTS = (ResultRecorded, ResultVoided)


def from_profile(record: Record) -> Iterator[SendCommand]:
    for result in events_in(record, *LADDER_EVENTS):
        assert isinstance(result, ResultRecorded | ResultVoided)
        if (season := result.season) is not None:
            scores = messages.AddScores(record.cause(), season.at, {owner_of(record.stream): result.trophies})
            yield SendCommand(period_stream(ladder_board(result.game), season.starts), scores)


def from_accounts(heard: accounts.Announcement) -> Iterator[SendCommand]:
    if heard.change != "named":
        yield SendCommand(messages.PLAYERS, messages.SetBarred(heard.actor, heard.change != "reinstated"))


def from_board(record: Record) -> Iterator[SendCommand]:
    for awarded in events_in(record, messages.PlacesAwarded):
        for prize in awarded.prizes:
            yield bundles.give(
                prize.player, prize.bundle, messages.prize_cause(record.stream), messages.PURPOSE
            )


def scores_of_record(
    record: Record, boards: Mapping[str, Board], defaults: Mapping[str, Mapping[str, object]]
) -> Iterator[SendCommand]:
    """`boards` are those over the record's kind. `defaults` has, by event type, what a record leaves out."""
    for id, board in boards.items():
        values: defaultdict[str, list[int]] = defaultdict(list)
        for event in (each for each in record.events if each["type"] == board.event):
            for item in items_in({**defaults.get(board.event, {}), **event}, board.each, board.where):
                player = owner_of(record.stream) if board.player is None else value_at(item, board.player)
                value = 1 if board.value is None else value_at(item, board.value)
                if isinstance(player, str) and is_player(player) and isinstance(value, int):
                    values[player].append(value)
        yield from _adding(id, board, record.cause(), record.at, values)


def scores_of_match(
    records: Sequence[Record], results: Mapping[str, RecordResult], at: int, boards: Mapping[str, Board]
) -> Iterator[SendCommand]:
    """`at` is when the match got its `results`."""
    created = next(events_in(records[0], match.MatchCreated))
    # An upgrade pays nothing for the matches that came before it.
    if created.kernel_rules < 2:
        return
    paths = {id: board.value for id, board in boards.items() if board.value is not None}
    counter = GoalCounter(created, {id: board.goal for id, board in boards.items()}, paths)
    for record in records:
        counter.see(record)
    found, moves = counter.values(), counter.moves()
    for id, board in boards.items():
        is_per_event = board.per == "event" or (board.per is None and board.value is not None)
        values = {
            player: each if is_per_event else [sum(each)]
            for player, result in results.items()
            if (each := found.get(player, {}).get(id)) and result.counts(moves[player], board.min_moves)
        }
        yield from _adding(id, board, records[0].stream, at, values)


def removal_of_match(stream: str, voided_at: int, terms: messages.PeriodTerms) -> Iterator[SendCommand]:
    """A void reaches only a period that hasn't ended."""
    if terms.ends is None or voided_at < terms.ends:
        period = period_stream(terms.board, terms.starts)
        yield SendCommand(period, messages.RemoveScores(stream), f"void:{stream}")


def _adding(
    id: str, board: Board, cause: str, at: int, values: Mapping[str, list[int]]
) -> Iterator[SendCommand]:
    if values and (period := board.period_at(at)):
        scores = {
            player: min(max(combined(each, board.score, board.order), -MAX_SCORE), MAX_SCORE)
            for player, each in values.items()
        }
        # The id is the same whatever other boards there are when a record is read again.
        yield SendCommand(
            period_stream(id, period.starts), messages.AddScores(cause, at, scores), f"add:{cause}"
        )
