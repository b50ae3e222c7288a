"""How a service hears that a player is named, suspended, reinstated or erased.

The script that changes an account also appends to one stream, so no crash can part the two. A listener
follows that stream from a stored cursor, as an observer follows a log.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, cast

import msgspec
from redis.asyncio import Redis

from runebus.bus.cursor import CommitConflict, Cursor
from runebus.bus.job import Bus, Job
from runebus.bus.publish import Addressed, publish_all
from runebus.store.connection import Entry, read_range, scan_entries
from runebus.store.topology import primaries, primary_of
from runebus_contracts import gateway_keys as keys
from runebus_contracts.accounts import Announcement, Change
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition, partition_of
from runebus_domain.kernel.reaction import SendCommand

Reaction = Callable[[Announcement], Iterable[SendCommand]]

SUFFIX = ".accounts"
PAGE = 500

# KEYS: announcements, then accounts. ARGV: their actors.
_ANNOUNCE_OLD = """#!lua
for i, actor in ipairs(ARGV) do
  local role, announced, name, external, suspended = unpack(
    redis.call('HMGET', KEYS[i + 1], 'role', 'announced', 'name', 'external_id', 'suspended'))
  if role and not announced and (name or external or suspended == '1') then
    if suspended == '1' then redis.call('XADD', KEYS[1], '*', 'actor', actor, 'change', 'suspended') end
    if name or external then redis.call('XADD', KEYS[1], '*', 'actor', actor, 'change', 'named') end
    redis.call('HSET', KEYS[i + 1], 'announced', 1)
  end
end
"""
# KEYS: announcements, the erased, then accounts. ARGV: their actors.
_ANNOUNCE_GONE = """#!lua
for i, actor in ipairs(ARGV) do
  if redis.call('EXISTS', KEYS[i + 2]) == 0 and redis.call('SADD', KEYS[2], actor) == 1 then
    redis.call('XADD', KEYS[1], '*', 'actor', actor, 'change', 'erased')
  end
end
"""


def follow_accounts(bus: Bus, name: str, kind: str, reaction: Reaction) -> Job:
    """The job of publishing, as `service.<name>`, what `reaction` makes of each announcement, in order.

    `kind` is that of the streams that it commands.
    """
    return Job(name + SUFFIX, kind, partial(_Listener, bus, name, reaction))


class _Listener:
    """Takes the announcements about the players of one partition."""

    def __init__(self, bus: Bus, name: str, reaction: Reaction, partition: Partition) -> None:
        self.cursor: Cursor = _ListenerCursor(bus, name, partition.number)
        self.batch_size = bus.settings.batch_size
        self._redis = bus.redis
        self._name = name
        self._reaction = reaction
        self._number = partition.number

    async def reset(self) -> None:
        """It keeps nothing between batches."""

    async def tick(self) -> None:
        """It acts only on announcements."""

    async def handle(self, entries: list[Entry]) -> None:
        first, last = entries[0][0], entries[-1][0]
        await self.cursor.check(first, last)
        await publish_all(self._redis, [command for entry in entries for command in self._commands(entry)])
        await self.cursor.advance(first, last)

    def _commands(self, entry: Entry) -> Iterable[Addressed]:
        heard = Announcement(entry[1][b"actor"].decode(), cast(Change, entry[1][b"change"].decode()))
        if partition_of(heard.actor).number != self._number:
            return
        for number, send in enumerate(self._reaction(heard)):
            envelope = Envelope(
                send.id or f"{self._name}:accounts:{entry[0].decode()}#{number}",
                send.stream,
                send.actor or f"service.{self._name}",
                msgspec.to_builtins(send.command),
            )
            yield partition_of(send.stream), msgspec.json.encode(envelope)


class _ListenerCursor(Cursor):
    def __init__(self, bus: Bus, name: str, number: int) -> None:
        super().__init__(bus.redis, bus.library, keys.listener(name, number), keys.ANNOUNCEMENTS)
        self._is_first = number == 0

    async def resume(self) -> str:
        if self._is_first:
            await announce_old_accounts(self._redis)
        return await super().resume()

    async def confirmed(self, entries: list[Entry]) -> list[Entry]:
        """A subscriber waits for no replica, and a failover may take an announcement back."""
        first, last = entries[0][0].decode(), entries[-1][0].decode()
        if await read_range(self._redis, self.source, first, last, len(entries)) != entries:
            raise CommitConflict("the announcements no longer hold the batch")
        return entries


async def announce_old_accounts(redis: Redis) -> None:
    """Announce, once, what was done to accounts under 0.1.0. If it is cut short, it repeats nothing."""
    client: Any = redis
    if await client.hexists(keys.UPGRADES, "announcements"):
        return
    # An erasure left only this trace, and each later change to any account pushes the oldest one out.
    changed = sorted({fields[b"actor"].decode() async for _, fields in scan_entries(redis, keys.CHANGES)})
    for start in range(0, len(changed), PAGE):
        actors = changed[start : start + PAGE]
        names = (keys.ANNOUNCEMENTS, keys.ERASED, *map(keys.account, actors))
        await client.eval(_ANNOUNCE_GONE, len(names), *names, *actors)
    server: Any = (await primaries(redis))[await primary_of(redis, keys.NAMES)]
    cursor = None
    while cursor != 0:
        cursor, found = await server.scan(cursor or 0, keys.account("*"), PAGE)
        if actors := [key.decode().removeprefix(keys.account("")) for key in found]:
            await client.eval(_ANNOUNCE_OLD, 1 + len(found), keys.ANNOUNCEMENTS, *found, *actors)
    await client.hset(keys.UPGRADES, "announcements", 1)
