"""A partition's deferred commands, from when they are deferred until they are answered.

A sender's commands to one stream keep their order: a later one waits behind a deferred one. The clock waits
behind everybody's, so that no turn runs out over a move that came in time. Other senders go on.
"""

from collections.abc import Iterable, Mapping

import msgspec

from runebus.bus.job import Bus
from runebus.bus.publish import publish_all
from runebus.bus.upgrades.deferred import Deferred
from runebus.bus.worker.intake import Incoming
from runebus_contracts import clock
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys

# By stream, and then by address: the place at which each first came, and its envelope.
_Commands = dict[str, dict[str, bytes]]


class DraftWaiting:
    """What one batch does to the deferred commands of its streams."""

    def __init__(self, commands: _Commands | None = None) -> None:
        self.commands = commands or {}
        self.deferred: dict[str, bytes] = {}
        self.answered: set[str] = set()
        # Why the last was deferred.
        self.cause = ""
        # Whether one waits for something that this same process may see happen.
        self.needs_retry = False

    def is_behind(self, incoming: Incoming) -> bool:
        stream, actor = incoming.envelope.stream, incoming.envelope.actor
        if not (waiting := self.commands.get(stream)):
            return False
        own = waiting.get(_address(incoming)) or _place(incoming)
        senders = "" if actor == clock.ACTOR else f"{stream} {actor} "
        return any(each < own and address.startswith(senders) for address, each in waiting.items())

    def defer(self, incoming: Incoming, cause: str) -> None:
        """One that is sent again keeps its first place."""
        waiting, address = self.commands.setdefault(incoming.envelope.stream, {}), _address(incoming)
        stored = b"%b %b" % (_place(incoming), msgspec.json.encode(incoming.envelope))
        self.deferred[address], self.cause = waiting.setdefault(address, stored), cause
        self.answered.discard(address)

    def answer(self, incoming: Incoming) -> None:
        waiting = self.commands.get(incoming.envelope.stream)
        if waiting and waiting.pop(address := _address(incoming), None):
            self.deferred.pop(address, None)
            self.answered.add(address)


class Waiting:
    """A worker's copy of the store's hash. `send_again` must have run before it drafts anything."""

    def __init__(self, bus: Bus, partition: Partition) -> None:
        self._redis = bus.redis
        self._partition = partition
        self._stored = Deferred(bus.redis, PartitionKeys(partition).deferred(partition.kind), bus.release)
        self._commands: _Commands = {}

    def __bool__(self) -> bool:
        return bool(self._commands)

    def reset(self) -> None:
        self._stored.reset()
        self._commands.clear()

    async def send_again(self) -> None:
        """Once after a reset, and then whenever a retry is due."""
        await self._stored.retry_once(self._publish)

    async def watch_for_successor(self) -> None:
        await self._stored.watch_for_successor()

    def draft(self, batch: Iterable[Incoming]) -> DraftWaiting:
        if not (commands := self._commands):
            return DraftWaiting()
        streams = {incoming.envelope.stream for incoming in batch}
        return DraftWaiting({each: dict(commands[each]) for each in streams if each in commands})

    async def before_commit(self, draft: DraftWaiting, retry_seconds: float) -> None:
        if draft.deferred:
            await self._stored.add(draft.deferred, draft.cause)
            self._note(draft.deferred)
        if draft.needs_retry:
            self._stored.retry_in(retry_seconds)

    async def after_commit(self, draft: DraftWaiting) -> None:
        """If this is cut short, the commands are sent again and answered as retries."""
        if draft.answered:
            await self._stored.remove(draft.answered)
        for address in draft.answered:
            waiting = self._commands.get(stream := address.partition(" ")[0], {})
            if waiting.pop(address, None) and not waiting:
                del self._commands[stream]

    async def _publish(self, deferred: Mapping[str, bytes]) -> None:
        """Each keeps its id, so one that its sender has repeated meanwhile is only a retry."""
        self._stored.keep(deferred)
        self._note(deferred)
        envelopes = [each.partition(b" ")[2] for each in sorted(deferred.values())]
        await publish_all(self._redis, [(self._partition, each) for each in envelopes])

    def _note(self, deferred: Mapping[str, bytes]) -> None:
        for address, stored in deferred.items():
            self._commands.setdefault(address.partition(" ")[0], {})[address] = stored


def _address(incoming: Incoming) -> str:
    envelope = incoming.envelope
    return f"{envelope.stream} {envelope.actor} {envelope.id}"


def _place(incoming: Incoming) -> bytes:
    """They sort in the order in which they came."""
    milliseconds, _, number = incoming.entry.partition("-")
    return b"%020d-%020d" % (int(milliseconds), int(number))
