"""Keeps each period's sorted set, and each board's list of periods, for reading. No prize depends on them."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from runebus.extension import Record, Store, Watcher, events_in
from runebus.features.leaderboards.closing import read_totals
from runebus_contracts import leaderboards as messages
from runebus_contracts.ids import Partition
from runebus_contracts.leaderboards import MAX_TOTAL, PARTITION, PeriodTerms, period_stream, ranks_key
from runebus_domain.leaderboards.totals import sign_of

NAME = "board_ranks"
EVENTS = (
    messages.PeriodOpened,
    messages.PeriodChanged,
    messages.PeriodClosed,
    messages.ScoresAdded,
    messages.ScoresRemoved,
    messages.BarredSet,
)
GATHER_SECONDS = 0.1

_SCRIPT = (Path(__file__).parent / "ranks.lua").read_text(encoding="utf-8")
_VERSIONS, _BARRED, _OPEN = (f"rb:{{{PARTITION}}}:ranks:{name}" for name in ("versions", "barred", "open"))


class ListedPeriod(Struct, frozen=True):
    terms: PeriodTerms
    final: bool


async def read_periods(store: Store, board: str) -> list[ListedPeriod]:
    """Those that have had a score and are still kept, the newest first."""
    client: Any = store.redis
    listed = (
        msgspec.json.decode(each, type=ListedPeriod) for each in await client.hvals(_periods_key(board))
    )
    return sorted(listed, key=lambda each: -each.terms.starts)


def _periods_key(board: str) -> str:
    return f"rb:{{{PARTITION}}}:ranks:periods:{board}"


class Ranks(Watcher):
    def gather_seconds(self, partition: Partition) -> float:
        return GATHER_SECONDS

    async def on_records(self, records: list[Record]) -> None:
        client: Any = self.store.redis
        # Periods don't touch each other, but who is barred touches them all.
        for is_barring, run in groupby(records, lambda record: record.stream == messages.PLAYERS):
            by_stream: dict[str, list[Record]] = {}
            for record in run:
                by_stream.setdefault(record.stream, []).append(record)
            for stream, own in by_stream.items():
                if is_barring:
                    touched = [each.decode() for each in await client.smembers(_OPEN)]
                    await self._apply(stream, "", touched, list(_barrings(own)))
                else:
                    await self._apply_to_period(stream, own)

    async def _apply_to_period(self, stream: str, records: list[Record]) -> None:
        # Its way of scoring and its start never change.
        first = await anext(self.store.records(stream, until=1))
        terms = next(events_in(first, messages.PeriodOpened)).terms
        steps, sign = list[tuple[Any, ...]](), sign_of(terms.order)
        for record in records:
            for event in events_in(record, *EVENTS):
                match event:
                    case messages.ScoresAdded():
                        scores = {player: sign * score for player, score in event.scores.items()}
                        steps.append((record.version, "add", terms.score, event.at, scores))
                    case messages.ScoresRemoved():
                        rows = await self.store.in_worker(NAME, _without, record, event.cause, terms)
                        steps.append((record.version, "put", rows))
                    case messages.PeriodOpened() | messages.PeriodChanged() | messages.PeriodClosed():
                        listed = ListedPeriod(event.terms, isinstance(event, messages.PeriodClosed))
                        text = msgspec.json.encode(listed).decode()
                        steps.append((record.version, "list", str(terms.starts), text, listed.final))
        await self._apply(stream, terms.board, [stream], steps)
        for closed in (each for record in records for each in events_in(record, messages.PeriodClosed)):
            await self._forget_old(closed.terms)

    async def _apply(self, stream: str, board: str, periods: list[str], steps: list[tuple[Any, ...]]) -> None:
        client: Any = self.store.redis
        keys = [_VERSIONS, _BARRED, _OPEN, _periods_key(board)]
        keys += [ranks_key(each) + part for each in periods for part in ("", ":hidden", ":times")]
        await client.eval(_SCRIPT, len(keys), *keys, stream, msgspec.json.encode(steps), MAX_TOTAL)

    async def _forget_old(self, terms: PeriodTerms) -> None:
        client: Any = self.store.redis
        final = [each.terms for each in await read_periods(self.store, terms.board) if each.final]
        for old in final[terms.keep :]:
            await client.unlink(ranks_key(period_stream(old.board, old.starts)))
            await client.hdel(_periods_key(old.board), old.starts)


def _barrings(records: list[Record]) -> Iterable[tuple[Any, ...]]:
    for record in records:
        for each in events_in(record, messages.BarredSet):
            yield record.version, "bar", each.player, each.barred


async def _without(store: Store, removal: Record, cause: str, terms: PeriodTerms) -> list[tuple[Any, ...]]:
    """The new totals of the players whose scores are removed. A best or a latest can't be worked back."""
    players = {
        player
        async for record in store.records(removal.stream, until=removal.version)
        for added in events_in(record, messages.ScoresAdded)
        if added.cause == cause
        for player in added.scores
    }
    if not players:
        return []
    totals = await read_totals(store, removal.stream, removal.version, terms)
    return [
        (each, sign_of(terms.order) * totals.by_player[each], totals.times.get(each, False))
        if each in totals.by_player
        else (each,)
        for each in sorted(players)
    ]
