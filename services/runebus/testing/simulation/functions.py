"""bus/functions.lua, written again for the fake store. Each takes and returns what its namesake does."""

from collections.abc import Callable, Collection, Sequence
from itertools import count, zip_longest
from typing import Any, Literal, TypeAlias

import msgspec

from runebus.bus.cursor import START
from runebus.bus.worker.commit import NEVER, CommitRow, Touched
from runebus.store.connection import order_of
from runebus.testing.simulation.keyspace import FakeEntry, Keyspace, Position
from runebus.testing.simulation.loop import VirtualLoop
from runebus_contracts import clock
from runebus_contracts.envelope import Envelope

CommitCheck: TypeAlias = Literal["token", "order", "seen"]

_START = (0, 0)


class FakeFunctions:
    """`without` names checks to leave out, which shows that the simulator would miss them."""

    def __init__(self, data: Keyspace, loop: VirtualLoop, without: Collection[CommitCheck] = ()) -> None:
        # Told of each record that a commit writes, and whether its sender asked for a reply.
        self.on_record: Callable[[FakeEntry, bool], None] = lambda entry, is_reply: None
        # By the key of a partition's clock. An idle worker skips its ticks here, so silence is no outage.
        self.unattended_since: dict[str, int] = {}
        self._data = data
        self._loop = loop
        self._without = without
        self._wakes = count(1)

    def cursor(self, key: str) -> Position:
        position: Position = self._data.maps[key].get("cursor", _START)
        return position

    def resume(self, keys: Sequence[str]) -> list[Any]:
        stored = self._data.maps[keys[0]]
        cursor = b"%d-%d" % stored["cursor"] if stored else START.encode()
        return [cursor, stored.get("token", "").encode(), 0, b""]

    def unread(self, keys: Sequence[str]) -> bytes | None:
        following = self._data.streams[keys[1]].after(self.cursor(keys[0]), 1)
        return following[0].id if following else None

    def advance(
        self, keys: Sequence[str], token: str, first: bytes, last: bytes, next_token: str, _archived: int
    ) -> bytes | None:
        end = order_of(last)
        reason = self._conflict(keys, token, order_of(first), end)
        if not reason and next_token:
            self._data.begin_write()
            self._move(keys[0], end, next_token)
        return reason

    def read_headers(self, keys: Sequence[str]) -> list[list[Any]]:
        data = self._data
        return [
            [len(data.streams[stream].entries), data.strings.get(snapshot, b""), b""]
            for stream, snapshot in zip(keys[1::3], keys[3::3], strict=True)
        ]

    def commit(
        self, keys: Sequence[str], token: str, next_token: str, batch: bytes, *_limits: int
    ) -> list[Any]:
        row_columns, touched_columns, dead_letters = msgspec.msgpack.decode(batch)
        rows = [CommitRow(*values) for values in zip_longest(*row_columns.values())]
        touched = [Touched(*values) for values in zip_longest(*touched_columns.values())]
        data, first, last = self._data, order_of(rows[0].entry), order_of(rows[-1].entry)
        if reason := self._conflict(keys, token, first, last) or self._unwritable(keys, touched):
            return [b"conflict", reason]
        if "seen" not in self._without and (seen := self._first_outcomes(keys, rows)):
            return [b"seen", seen]
        if (log := data.streams[keys[2]].entries) and log[-1].position >= first:
            return [b"conflict", b"XADD refuses an id that isn't above the log's last"]

        data.begin_write()
        for row in rows:
            self._write_row(keys, row)
        for each in touched:
            self._write_stream(keys, each)
        for letter in dead_letters:
            names = (b"entry", b"stream", b"json", b"error")
            data.append(keys[3], dict(zip(names, map(str.encode, letter), strict=True)))
        self._move(keys[0], last, next_token)
        return [b"committed"]

    def time(self, keys: Sequence[str]) -> list[int]:
        return [self._loop.now, 0]

    def tick(self, keys: Sequence[str], outage: int, outages_kept: int, most: int, _prefix: str) -> int:
        data, now = self._data, self._loop.now
        alarms_key, clock_key, commands_key = keys
        outages = data.maps[clock_key].get("outages", ())
        if now - (since := self.unattended_since.pop(clock_key, now)) > outage:
            outages = (*outages, (since, now))[-outages_kept:]
            data.begin_write()
            data.set_field(clock_key, "outages", outages)
        due = sorted((time, stream) for stream, time in data.maps[alarms_key].items() if time <= now)[:most]
        if due:
            data.begin_write()
        for time, stream in due:
            command = msgspec.to_builtins(clock.Wake(time, outages))
            # The worker's prefix is random, and a seed must fix every record.
            envelope = Envelope(f"wake-{next(self._wakes)}", stream, clock.ACTOR, command)
            data.append(commands_key, {b"json": msgspec.json.encode(envelope)})
            data.set_field(alarms_key, stream, None)
        # A worker would time any pause by the real clock.
        return 0

    def _conflict(self, keys: Sequence[str], token: str, first: Position, last: Position) -> bytes | None:
        if "token" not in self._without and self._data.maps[keys[0]].get("token", "") != token:
            return b"the store is not what the cache was built on"
        if "order" not in self._without:
            source = self._data.streams[keys[1]]
            following = source.after(self.cursor(keys[0]), 1)
            if not following or following[0].position != first:
                return b"the batch does not follow the cursor"
            if last != first and not source.has(last):
                return b"the batch's last entry is gone"
        return None

    def _unwritable(self, keys: Sequence[str], touched: list[Touched]) -> bytes | None:
        for each in touched:
            must_match = each.after > each.before or each.ended or each.loaded
            if must_match and len(self._data.streams[keys[each.stream_key - 1]].entries) != each.before:
                return b"a stream was changed from outside"
        return None

    def _first_outcomes(self, keys: Sequence[str], rows: list[CommitRow]) -> list[list[bytes]]:
        return [
            [row.stream.encode(), row.sender.encode(), outcome]
            for row in rows
            if row.seen_key and row.sender
            if (outcome := self._data.maps[keys[row.seen_key - 1]].get(row.sender))
        ]

    def _write_row(self, keys: Sequence[str], row: CommitRow) -> None:
        data, record = self._data, row.record.encode()
        fields = {b"stream": row.stream.encode(), b"types": row.types.encode(), b"json": record}
        entry = data.append(keys[2], fields, order_of(row.entry))
        if row.stream_key and row.version:
            data.append(keys[row.stream_key - 1], {b"json": record}, (row.version, 0))
        if row.seen_key and row.sender and row.outcome:
            data.set_field(keys[row.seen_key - 1], row.sender, row.outcome.encode())
        self.on_record(entry, row.reply_key is not None)

    def _write_stream(self, keys: Sequence[str], touched: Touched) -> None:
        data = self._data
        if touched.before == 0 and touched.after > 0:
            data.set_field(keys[4], touched.stream, touched.at)
        if touched.snapshot_key and touched.snapshot:
            data.set(keys[touched.snapshot_key - 1], touched.snapshot.encode())
        if touched.alarm:
            data.set_field(keys[5], touched.stream, None if touched.alarm == NEVER else int(touched.alarm))
            # An idle worker sleeps until the first alarm, which may be another one after this.
            data.streams[keys[1]].wake()

    def _move(self, key: str, position: Position, token: str) -> None:
        self._data.set_field(key, "cursor", position)
        self._data.set_field(key, "token", token)
