"""A match's rows. All but its start are made at its end, when nothing in it is secret or can be undone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

import msgspec
import structlog

from runebus.analytics.feed import AnalystFeed
from runebus.analytics.tables.file_names import Position
from runebus.analytics.writing.pace import Pace
from runebus.bus.budget import GUARD
from runebus.bus.cursor import Cursor
from runebus.bus.job import Bus
from runebus.bus.streams.folding import Fold
from runebus.bus.streams.reading import DamagedStream, read_entries, read_record
from runebus.errors import RunebusError
from runebus.extension.tables import Json, Time
from runebus.host.core_rows import (
    LEFT_TRAIT,
    TEAM_TRAIT,
    EndRow,
    MoveRow,
    PlayedEventRow,
    SeatRow,
    StartRow,
    TraitRow,
)
from runebus.store.connection import Entry
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import COMMANDS, MatchCreated, MatchFinished, outcomes_of
from runebus_contracts.messages import type_name
from runebus_contracts.record import StoredRecord
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import seat_behind
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.versions import game_of

FOLDED_AT_ONCE = 50

_KERNEL_COMMANDS = frozenset(map(type_name, COMMANDS))
_FINISHED = type_name(MatchFinished).encode()
_encode = msgspec.json.Encoder().encode
_RAW_EVENTS = msgspec.json.Decoder(list[msgspec.Raw])

log = structlog.get_logger()


class _Typed(msgspec.Struct):
    type: str


_TYPED = msgspec.json.Decoder(_Typed)


class NotYetKnown(RunebusError):
    """The rows depend on commands that another partition has still to decide."""


class MatchRows:
    def __init__(self, bus: Bus, games: Mapping[str, AnyGame], feed: AnalystFeed, pace: Pace) -> None:
        self._bus = bus
        self._decider = MatchDecider(games)
        self._feed = feed
        self._pace = pace

    async def rows(self, record: StoredRecord, types: Sequence[str]) -> Iterable[msgspec.Struct]:
        if (created := await self._feed.opening(record.stream)) is None:
            return ()
        start = [_start(record, created)] if record.version == 1 else []
        if types[-1] != type_name(MatchFinished):
            return start
        entries, history = await self._history(record.stream, record.version)
        if len(history) != record.version:
            log.error("a match can't be read; `runebus audit` says why", stream=record.stream)
            return start
        finished = _FinishedMatch(created, history)
        if not (created.game in self._decider.games and await self._origins_ended(created, record.at)):
            return chain(start, finished.results())
        traits = await self._traits(created, record.stream, entries)
        return chain(start, finished.results(), traits, finished.details())

    async def _history(self, stream: str, until: int | None = None) -> tuple[list[Entry], list[StoredRecord]]:
        """As far as it can be read."""
        entries: list[Entry] = []
        records: list[StoredRecord] = []
        with suppress(DamagedStream):
            async for entry in read_entries(self._bus.redis, stream, until=until):
                records.append(read_record(stream, len(records) + 1, entry))
                entries.append(entry)
        return entries, records

    async def _origins_ended(self, created: MatchCreated, before: int) -> bool:
        """A fork holds its origin's hands and decks, so it stays closed unless that had ended first."""
        opening: MatchCreated | None = created
        while opening is not None and opening.origin is not None:
            origin = opening.origin.stream
            keys = PartitionKeys(partition_of(origin))
            unread = await Cursor(
                self._bus.redis, self._bus.library, keys.position, keys.commands
            ).first_unread()
            _, history = await self._history(origin)
            if not history or _finish_of(history[-1]) is None:
                if unread is not None and Position.of(unread).ms < before:
                    raise NotYetKnown(f"a fork's rows wait for the match service on {partition_of(origin)}")
                return False
            if history[-1].at >= before:
                return False
            opening = await self._feed.opening(origin)
        return opening is not None

    async def _traits(self, created: MatchCreated, stream: str, entries: list[Entry]) -> list[TraitRow]:
        fold = Fold(self._decider, stream, self._decider.initial)
        try:
            game = game_of(self._decider.games, created)
            for start in range(0, len(entries), FOLDED_AT_ONCE):
                fold.take_page(entries[start : start + FOLDED_AT_ONCE])
                await self._pace.let_others_run()
            match = fold.state
            assert match is not None
            rows = (
                TraitRow(stream, created.game, seat, str(trait), name)
                for seat in range(len(created.seats))
                for trait, names in game.traits(match.state, seat).items()
                for name in sorted(set(map(str, names)))
            )
            return GUARD.run(stream, fold.version, "traits", None, lambda: list(rows))
        except Exception as error:  # One game's bug must not stop every table.
            log.error("a match has no traits", stream=stream, cause=repr(error))
            return []


class _FinishedMatch:
    """A finished match, with what was undone for good set apart."""

    def __init__(self, created: MatchCreated, history: list[StoredRecord]) -> None:
        self._created = created
        self._history = history
        self._stream = history[0].stream
        self._undone: set[int] = set()
        for record in history:
            if record.undoes is not None:
                self._undone.add(record.undoes)
            elif record.redoes is not None:
                self._undone.discard(record.redoes)

    def results(self) -> Iterator[msgspec.Struct]:
        created, history = self._created, self._history
        finish = _finish_of(history[-1])
        assert finish is not None
        moves = Counter(each.actor for each in history if _is_move(each) and each.version not in self._undone)
        undos = Counter(each.actor for each in history if each.undoes is not None)
        redos = sum(each.redoes is not None for each in history)
        ranks = tuple(map(_bigint, finish.ranks))
        yield EndRow(
            match=self._stream,
            finished_at=Time(history[-1].at),
            reason=finish.reason,
            ranks=ranks,
            moves=moves.total(),
            undone_moves=len(self._undone),
            undos=undos.total(),
            redos=redos,
        )
        for seat, team in enumerate(created.teams):
            yield TraitRow(self._stream, created.game, seat, TEAM_TRAIT, str(team))
        for seat in finish.left:
            yield TraitRow(self._stream, created.game, seat, LEFT_TRAIT, "")
        for seat, (actor, outcome) in enumerate(zip_longest(created.seats, outcomes_of(finish))):
            yield SeatRow(
                match=self._stream,
                game=created.game,
                seat=seat,
                actor=actor,
                is_bot=seat in _bot_seats(created),
                rank=ranks[seat],
                won=outcome == "win",
                drew=outcome == "draw",
                payout=_bigint(finish.payouts[seat]),
                loot=_bigint(finish.loot[seat]),
                moves=moves[actor],
                undos=undos[actor],
            )

    def details(self) -> Iterator[msgspec.Struct]:
        created, stream = self._created, self._stream
        for record in self._history:
            version, time, is_undone = record.version, Time(record.at), record.version in self._undone
            if _is_move(record):
                seat, name = seat_behind(created, record.actor), record.command["type"]
                assert seat is not None
                yield MoveRow(
                    stream, created.game, version, time, seat, name, as_json(record.command), is_undone
                )
            if is_undone or record.undoes is not None or record.redoes is not None:
                continue
            events = _RAW_EVENTS.decode(record.events)
            is_inherited = version == 1 and created.origin is not None
            for number, event in enumerate(events[:1] if is_inherited else events):
                name, data = _TYPED.decode(event).type, Json(bytes(event).decode())
                yield PlayedEventRow(stream, created.game, version, number, time, name, data)


def begins_or_ends(record: StoredRecord, types: bytes) -> bool:
    """No other record of a match gives rows of its own."""
    return record.version == 1 or types.endswith(_FINISHED)


def as_json(value: Any) -> Json:
    return Json(_encode(value).decode())


def _start(record: StoredRecord, created: MatchCreated) -> StartRow:
    origin = created.origin
    return StartRow(
        match=record.stream,
        game=created.game,
        mode="fork" if origin else created.mode or "direct",
        rated=created.rated,
        actors=created.seats,
        bot_seats=_bot_seats(created),
        origin=origin.stream if origin else None,
        origin_version=origin.version if origin else None,
        content=created.content,
        rules=created.rules,
        undo_allowed=created.undo,
        started_at=Time(record.at),
    )


def _finish_of(record: StoredRecord) -> MatchFinished | None:
    last = _RAW_EVENTS.decode(record.events)[-1:]
    if last and _TYPED.decode(last[0]).type == type_name(MatchFinished):
        return msgspec.json.decode(last[0], type=MatchFinished)
    return None


def _is_move(record: StoredRecord) -> bool:
    return record.command["type"] not in _KERNEL_COMMANDS


def _bot_seats(created: MatchCreated) -> tuple[int, ...]:
    """Those that the server plays, and those that a program of its own plays under a bot's name."""
    return tuple(
        seat
        for seat, (actor, bot) in enumerate(zip_longest(created.seats, created.bots))
        if bot is not None or actor.startswith("bot.")
    )


def _bigint(number: int) -> int | None:
    """A game may give any integer."""
    return number if abs(number) < 2**63 else None
