"""Proves a store against itself: decides each stored command again, and compares the log with the streams."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import msgspec
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.archive.storage.sealed import UnreadableFile
from runebus.bus.budget import GUARD
from runebus.bus.clock import partition_time
from runebus.bus.content.sources import RecordedSources, until_loaded
from runebus.bus.content.store import ContentStore
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.archived import Tombstone, read_archived, tombstone_place
from runebus.bus.streams.folding import Fold, Step
from runebus.bus.streams.log import read_log
from runebus.bus.streams.reading import DamagedStream, read_entries, stream_version
from runebus.bus.worker.cache import read_snapshot
from runebus.operations.audit_scope import switched_off_kinds, unaudited
from runebus.store.connection import order_of, scan_entries
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record, decode_record
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.decider import Context, Decider, handle
from runebus_domain.kernel.match_decider import newest_rules
from runebus_domain.kernel.text import spell_out

MAX_DIFFERENCES_LISTED = 1_000
GRACE_SECONDS = 60

_RECORD = msgspec.json.Decoder(Record)


class Difference(msgspec.Struct, frozen=True):
    where: str
    cause: str


class Report(msgspec.Struct):
    """Three figures count what isn't decided again.

    `folded_only` counts records that older rules decided, `refusals` those that changed nothing, and
    `undecided` the commands that have no record yet. `left_out` names the services that are switched off,
    and whose records weren't audited.
    """

    streams: int = 0
    redecided: int = 0
    folded_only: int = 0
    log_records: int = 0
    refusals: int = 0
    undecided: int = 0
    difference_count: int = 0
    differences: list[Difference] = []
    figures: dict[str, int] = {}
    left_out: list[str] = []

    def differs(self, where: str, cause: str) -> None:
        self.difference_count += 1
        if len(self.differences) < MAX_DIFFERENCES_LISTED:
            self.differences.append(Difference(where, cause))


class _Trail(msgspec.Struct):
    """A running hash of a stream's records, to compare two copies without keeping either."""

    length: int = 0
    digest: bytes = b""

    def add(self, record: bytes) -> None:
        self.length += 1
        self.digest = hashlib.blake2b(self.digest + record, digest_size=16).digest()


async def audit(
    redis: Redis,
    deciders: Sequence[Decider[Any]],
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    checks: Sequence[Check] = (),
    grace_seconds: float = GRACE_SECONDS,
    whole_store: bool = False,
    without: Collection[str] = (),
) -> Report:
    """Safe on a running system. `progress` is told the streams done, and how many there are.

    A saga that took a step within `grace_seconds` of the audit's start, or later, counts as in flight.
    With `whole_store`, records that none of the `deciders` covers are a difference, unless their service
    is switched off, as those in `without` are.
    """
    report = Report()
    audits = [
        _PartitionAudit(redis, decider, partition, report, checks)
        for decider in deciders
        for partition in await partitions_of(redis, decider.kind)
    ]
    times = [await partition_time(redis, part.partition) for part in audits]
    settled_before = min(times, default=0) - round(grace_seconds * 1000)
    if whole_store:
        switched_off = await switched_off_kinds(redis, without)
        decided = {decider.kind for decider in deciders}
        async for partition, cause in unaudited(redis, [part.partition for part in audits]):
            if partition.kind in decided or partition.kind not in switched_off:
                report.differs(str(partition), cause)
            else:
                report.left_out = sorted({*report.left_out, switched_off[partition.kind]})
    listings = [await part.list_streams() for part in audits]
    total = sum(map(len, listings))
    for part, streams in zip(audits, listings, strict=True):
        for stream in streams:
            await part.check_stream(stream)
            progress(report.streams, total)
        await part.check_log()
    for check in checks:
        for where, cause in check.differences(settled_before):
            report.differs(where, cause)
        report.figures.update(check.figures())
    return report


class _PartitionAudit:
    def __init__(
        self,
        redis: Redis,
        decider: Decider[Any],
        partition: Partition,
        report: Report,
        checks: Sequence[Check],
    ) -> None:
        self._checks = [check for check in checks if decider.kind in check.kinds]
        self._redis = redis
        self._decider = decider
        self._earlier: list[Decider[Any]] = list(getattr(decider, "earlier", tuple)())
        self.partition = partition
        self._keys = PartitionKeys(partition)
        self._report = report
        self._sources = RecordedSources(redis, ContentStore(redis))
        # None for a stream that is already reported as unreadable.
        self._trails: dict[str, _Trail | None] = {}

    async def list_streams(self) -> list[str]:
        return sorted(
            {name.decode() async for name, _ in self._redis.zscan_iter(self._keys.streams, count=1_000)}
        )

    async def check_stream(self, stream: str) -> None:
        self._report.streams += 1
        fold, trail = Fold(self._decider, stream, self._decider.initial), _Trail()
        self._trails[stream] = None
        try:
            snapshot = read_snapshot(self._decider, await self._snapshot(stream))
            async for entry in read_entries(self._redis, stream):
                before = fold.state
                step = fold.take(entry, any_rules=True)
                trail.add(entry[1][b"json"])
                await self._redecide(before, step)
                for check in self._checks:
                    check.see(stream, step.change)
                if snapshot and snapshot.version == trail.length and snapshot.state != step.state:
                    self._report.differs(
                        f"{stream}@{trail.length}", "the snapshot is not what the events give"
                    )
        except (DamagedStream, UnreadableFile) as damage:
            self._report.differs(stream, str(damage))
        else:
            self._trails[stream] = trail
            if snapshot and snapshot.version > trail.length:
                self._report.differs(stream, f"its snapshot is of version {snapshot.version}, which it lacks")

    async def _snapshot(self, stream: str) -> bytes:
        """A stream that rests takes its snapshot to the archive, and back."""
        client: Any = self._redis
        (stored,) = await client.mget(self._keys.snapshot(stream))
        if (
            not stored
            and self._decider.lifetime.may_rest
            and (tombstone := await client.hget(*tombstone_place(stream)))
        ):
            stored = (await read_archived(client, stream, Tombstone.parse(tombstone))).snapshot
        return stored or b""

    async def _redecide(self, before: Any, step: Step[Any]) -> None:
        record = step.record
        where = f"{record.stream}@{record.version}"
        if record.rules != (installed := self._decider.rules(step.state)):
            if not 1 <= record.rules <= newest_rules(self._decider, step.state):
                why = f"version {record.rules} of the rules decided it, and version {installed} is installed"
                self._report.differs(where, f"it isn't audited: {why}")
            self._report.folded_only += 1
            return
        self._report.redecided += 1
        if (cause := await self._why_different(self._decider, 0, before, step)) is None:
            return
        # A record that read a game doesn't say which version of it was the newest then.
        for attempt, decider in enumerate(self._earlier, 1):
            if await self._why_different(decider, attempt, before, step) is None:
                return
        self._report.differs(where, cause)

    async def _why_different(
        self, decider: Decider[Any], attempt: int, before: Any, step: Step[Any]
    ) -> str | None:
        record, stored = step.record, step.change
        self._sources.inputs = record.inputs
        context = Context(
            record.stream, record.version - 1, record.actor, record.at, self._sources, stored.events
        )
        try:
            outcome = await until_loaded(
                partial(
                    GUARD.run,
                    record.stream,
                    record.version,
                    "audit",
                    attempt,
                    handle,
                    decider,
                    before,
                    record.command,
                    context,
                    record.expect,
                )
            )
        except RedisError:
            raise
        except Exception as error:
            return f"deciding it again fails: {error}"
        if isinstance(outcome, Refusal):
            return f"stored as accepted, but the rules refuse it: {outcome.message}"
        if outcome.change == stored:
            return None
        pairs = zip_longest(stored.events, outcome.change.events)
        was, now = next(((was, now) for was, now in pairs if was != now), (None, None))
        cause = f"stored {_shown(was)}, but the rules give {_shown(now)}"
        return cause if was or now else "it undoes or redoes another move"

    async def check_log(self) -> None:
        try:
            await self._walk_log()
        except UnreadableFile as damage:
            self._report.differs(self._keys.log, str(damage))

    async def _walk_log(self) -> None:
        logged = {stream: _Trail() for stream in self._trails}
        later: dict[str, int] = {}
        commands = scan_entries(self._redis, self._keys.commands)
        command = await anext(commands, None)
        async for entry_id, fields in read_log(self._redis, self.partition):
            self._report.log_records += 1
            # A record has its command's entry id, so the two streams are walked side by side.
            while command is not None and order_of(command[0]) <= order_of(entry_id):
                if command[0] != entry_id:
                    self._report.differs(
                        self._keys.log, f"the command entry {command[0].decode()} has no record"
                    )
                command = await anext(commands, None)
            try:
                record = decode_record(fields.get(b"json", b""), _RECORD)
            except (ValueError, RecursionError) as error:
                self._report.differs(self._keys.log, f"entry {entry_id.decode()} can't be read: {error}")
                continue
            self._report.refusals += record.error is not None and not record.retry
            if record.error is None and not record.retry:
                trail = self._trails.get(record.stream)
                if trail is not None and record.version <= trail.length:
                    logged[record.stream].add(fields[b"json"])
                elif trail is not None or record.stream not in self._trails:
                    later[record.stream] = record.version
        while command is not None:
            self._report.undecided += 1
            command = await anext(commands, None)
        await self._compare(logged, later)

    async def _compare(self, logged: dict[str, _Trail], later: dict[str, int]) -> None:
        for stream, trail in self._trails.items():
            if trail is not None and trail != logged[stream]:
                self._report.differs(stream, "its records are not those on the log")
        # These were logged after their stream was read, unless the stream has lost them.
        for stream, version in later.items():
            if await stream_version(self._redis, stream) < version:
                self._report.differs(stream, f"the log has its version {version}, and the stream doesn't")
            elif await self._redis.zscore(self._keys.streams, stream) is None:
                self._report.differs(stream, "it is missing from the partition's list of streams")


def _shown(event: Any) -> str:
    return "no event" if event is None else spell_out(event)[:300]
