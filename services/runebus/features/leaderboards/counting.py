"""A watch on every kind, which wants only the events that some board counts. It never sees a move."""

from collections.abc import Collection
from functools import cache

import structlog
from msgspec.structs import fields

from runebus.extension import (
    AggregateDecider,
    DamagedStream,
    Record,
    SendCommand,
    Watcher,
    events_in,
    installed_aggregates,
)
from runebus_contracts import leaderboards, match
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.messages import type_name
from runebus_domain.leaderboards import scoring
from runebus_domain.leaderboards.content import Board, current_content

NAME = "boards"

_OF_MATCHES = (type_name(pairings.ResultsOrdered), type_name(pairings.MatchVoided))

log = structlog.get_logger()


@cache
def _defaults_of(kind: str) -> dict[str, dict[str, object]]:
    """A stored event may leave out a field that has its default, such as an amount of 0."""
    decider = getattr(installed_aggregates().get(kind), "decider", None)
    return {
        type_name(event): {
            each.encode_name: each.default for each in fields(event) if isinstance(each.default, int | str)
        }
        for event in (decider.events if isinstance(decider, AggregateDecider) else ())
    }


class Counting(Watcher):
    async def wanted_events(self, partition: Partition) -> Collection[str]:
        boards = (await self._boards_over(partition.kind)).values()
        return {name for board in boards for name in ((board.event,) if board.kind else _OF_MATCHES)}

    async def on_records(self, records: list[Record]) -> None:
        kind = partition_of(records[0].stream).kind
        boards = await self._boards_over(kind)
        of_services = {id: board for id, board in boards.items() if board.kind}
        of_games = {id: board for id, board in boards.items() if not board.kind}
        defaults, answers = _defaults_of(kind) if of_services else {}, []
        for record in records:
            sends = list(scoring.scores_of_record(record, of_services, defaults))
            try:
                sends += await self._from_pairing(record, of_games) if of_games else []
            except (DamagedStream, ValueError) as error:
                log.error("a match can't be read for leaderboards", stream=record.stream, cause=str(error))
            answers.append((record, sends))
        await self.store.answer_all(NAME, answers)

    async def _boards_over(self, kind: str) -> dict[str, Board]:
        if kind in (match.KIND, leaderboards.KIND):
            return {}
        boards = (await self.store.with_content(current_content)).boards
        return {id: board for id, board in boards.items() if board.source == kind}

    async def _from_pairing(self, record: Record, boards: dict[str, Board]) -> list[SendCommand]:
        stream = pairings.match_of(record.stream)
        for ordered in events_in(record, pairings.ResultsOrdered):
            running = {id: board for id, board in boards.items() if board.period_at(record.at)}
            if any(each.may_count for each in ordered.results.values()) and (
                wanting := await self._wanting(stream, running)
            ):
                records = [each async for each in self.store.records(stream)]
                return list(scoring.scores_of_match(records, ordered.results, record.at, wanting))
        if any(events_in(record, pairings.MatchVoided)):
            async for earlier in self.store.records(record.stream, until=record.version):
                if any(events_in(earlier, pairings.ResultsOrdered)):
                    wanting = await self._wanting(stream, boards)
                    return list(scoring.removals_of_match(stream, earlier.at, record.at, wanting))
        return []

    async def _wanting(self, stream: str, boards: dict[str, Board]) -> dict[str, Board]:
        """Those that are for the match's game and mode. Its first record is enough to tell."""
        first = [each async for each in self.store.records(stream, until=1)] if boards else []
        return {
            id: board
            for record in first
            for created in events_in(record, match.MatchCreated)
            for id, board in boards.items()
            if board.goal.is_for(created.game, created.mode)
        }
