"""Commands that a worker failed on, and records that a reactor failed on."""

import asyncio
import re
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.bus.job import Bus
from runebus.bus.leases.registry import registered_kinds
from runebus.bus.partitions import partitions_of
from runebus.errors import RunebusError
from runebus.host.deployment import Deployment
from runebus.host.jobs import handler_of
from runebus.store.connection import Entry, read_range, scan_entries
from runebus_contracts.errors import Code
from runebus_contracts.ids import Partition, is_service, partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record, decode_record
from runebus_domain.kernel.versions import RulesNotInstalled

OUTCOME_SECONDS = 15

_NAME = re.compile(r"([a-z_]+)\.([0-9]{1,4})/([0-9]{1,19}-[0-9]{1,19})")
# Both keys are the partition's, so the letter can't vanish without its command being back on the bus.
_REQUEUE = """#!lua
if not redis.call('XRANGE', KEYS[1], ARGV[1], ARGV[1])[1] then return false end
local entry = redis.call('XADD', KEYS[2], '*', 'json', ARGV[2])
redis.call('XDEL', KEYS[1], ARGV[1])
return entry
"""


class NoSuchLetter(RunebusError):
    pass


class DeadLetter(msgspec.Struct, frozen=True):
    """`name` is `<partition>/<entry id>`. `message` is the envelope or, with a `reader`, the record."""

    name: str
    at: int
    stream: str
    reader: str | None
    message: dict[str, Any]
    error: str

    @property
    def cause(self) -> str:
        return self.error.strip().rpartition("\n")[2]

    @property
    def is_saga_step(self) -> bool:
        """Whether other services wait for it. Nobody but its sender waits for a client's command."""
        return self.reader is not None or is_service(self.message["actor"])


def _place(name: str) -> tuple[PartitionKeys, str]:
    if (found := _NAME.fullmatch(name)) is None:
        raise RunebusError(f"{name!r} is not a dead letter's name, which is like match.0/1798165601000-0")
    return PartitionKeys(Partition(found[1], int(found[2]))), found[3]


def _letter(partition: str, entry: Entry) -> DeadLetter:
    entry_id, fields = entry[0].decode(), entry[1]
    return DeadLetter(
        name=f"{partition}/{entry_id}",
        at=int(entry_id.partition("-")[0]),
        stream=fields[b"stream"].decode(),
        reader=fields[b"reader"].decode() if b"reader" in fields else None,
        message=msgspec.json.decode(fields[b"json"]),
        error=fields[b"error"].decode(),
    )


async def dead_letters(redis: Redis) -> AsyncIterator[DeadLetter]:
    """Those that are there now, each partition's oldest first."""
    for kind in await registered_kinds(redis):
        for partition in await partitions_of(redis, kind):
            key = PartitionKeys(partition).dead_letters
            newest: Any = await redis.xrevrange(key, count=1)
            if newest:
                async for entry in scan_entries(redis, key, last=newest[0][0].decode(), page=100):
                    yield _letter(str(partition), entry)


async def find_dead_letter(redis: Redis, name: str) -> DeadLetter:
    keys, entry_id = _place(name)
    entries = await read_range(redis, keys.dead_letters, entry_id, entry_id, 1)
    if not entries:
        raise NoSuchLetter(f"there is no dead letter {name}; `runebus dead-letters list` lists them")
    return _letter(name.partition("/")[0], entries[0])


async def send_again(redis: Redis, letter: DeadLetter) -> Record:
    """Put a command back on the bus under its own id, and wait for its record."""
    keys, entry_id = _place(letter.name)
    client: Any = redis
    entry = await client.eval(
        _REQUEUE, 2, keys.dead_letters, keys.commands, entry_id, msgspec.json.encode(letter.message)
    )
    if entry is None:
        raise RunebusError(f"somebody else has retried or dropped {letter.name}")
    for _ in range(OUTCOME_SECONDS * 50):
        if records := await read_range(redis, keys.log, entry.decode(), entry.decode(), 1):
            return decode_record(records[0][1][b"json"], msgspec.json.Decoder(Record))
        await asyncio.sleep(0.02)
    raise RunebusError(f"{letter.name} is back on the bus, and has no outcome yet; see `runebus status`")


async def count_beside(redis: Redis, letter: DeadLetter) -> int:
    """How many dead letters its partition has."""
    return int(await redis.xlen(_place(letter.name)[0].dead_letters))


async def drop(redis: Redis, letter: DeadLetter) -> None:
    keys, entry_id = _place(letter.name)
    await redis.xdel(keys.dead_letters, entry_id)


async def retry(bus: Bus, deployment: Deployment, letter: DeadLetter) -> str:
    """`accepted`, or the code of the refusal."""
    if letter.reader:
        return await _react_again(bus, deployment, letter)
    record = await send_again(bus.redis, letter)
    return record.error.code if record.error else "accepted"


async def _react_again(bus: Bus, deployment: Deployment, letter: DeadLetter) -> str:
    name, kind = letter.reader or "", partition_of(letter.stream).kind
    reactors = [
        reactor
        for service in deployment.services.values()
        for reactor in service.reactors
        if (reactor.name or service.name, reactor.kind) == (name, kind)
    ]
    if not reactors:
        raise RunebusError(f"no installed service has the reactor {letter.reader!r}")
    before = await count_beside(bus.redis, letter)
    record = msgspec.convert(letter.message, Record)
    try:
        for reactor in reactors:
            await handler_of(reactor, name, bus, deployment).on_records([record])
    except RulesNotInstalled as missing:
        raise RunebusError(f"{letter.name} needs a newer release of its service: {missing}") from None
    has_failed = await count_beside(bus.redis, letter) > before
    await drop(bus.redis, letter)
    return Code.INTERNAL_ERROR if has_failed else "accepted"
