"""A watch on every kind, which wants only the events that some board counts. It never sees a move."""

import math
from collections.abc import Collection
from functools import cache
from typing import Any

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
from runebus_domain.leaderboards.decider import BOARD

NAME = "boards"

_RESULTS, _VOID = type_name(pairings.ResultsOrdered), type_name(pairings.MatchVoided)
# A sorted set of the periods that matches were counted for, by their ends. By the time of a void, the
# content may no longer say where its match went.
_COUNTED = f"rb:{{{leaderboards.PARTITION}}}:counted"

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
        wanted = {board.event if board.kind else _RESULTS for board in boards}
        return wanted | {_VOID} if partition.kind == pairings.KIND else wanted

    async def on_records(self, records: list[Record]) -> None:
        kind = partition_of(records[0].stream).kind
        boards = await self._boards_over(kind)
        of_services = {id: board for id, board in boards.items() if board.kind}
        of_games = {id: board for id, board in boards.items() if not board.kind}
        defaults, answers = _defaults_of(kind) if of_services else {}, []
        for record in records:
            sends = list(scoring.scores_of_record(record, of_services, defaults))
            try:
                sends += await self._from_pairing(record, of_games) if kind == pairings.KIND else []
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
                await self._note_periods(wanting, record.at)
                return list(scoring.scores_of_match(records, ordered.results, record.at, wanting))
        if any(events_in(record, pairings.MatchVoided)):
            async for earlier in self.store.records(record.stream, until=record.version):
                if any(events_in(earlier, pairings.ResultsOrdered)):
                    return await self._removals(stream, earlier.at, record.at)
        return []

    async def _note_periods(self, boards: dict[str, Board], at: int) -> None:
        ends = {
            leaderboards.period_stream(id, period.starts): period.ends or math.inf
            for id, board in boards.items()
            if (period := board.period_at(at))
        }
        await self.store.redis.zadd(_COUNTED, ends)

    async def _removals(self, stream: str, counted_at: int, voided_at: int) -> list[SendCommand]:
        redis: Any = self.store.redis
        content, sends = await self.store.with_content(current_content), list[SendCommand]()
        for period in map(bytes.decode, await redis.zrangebyscore(_COUNTED, counted_at, math.inf)):
            board, starts = leaderboards.period_of(period)
            if starts > counted_at:
                continue
            # A period that the content no longer has runs on under its last terms.
            if (
                terms := content.terms_from(board, starts)
                or (await self.store.load(BOARD, period)).state.terms
            ):
                sends += scoring.removal_of_match(stream, voided_at, terms)
        return sends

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
