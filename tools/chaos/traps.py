"""For each of the commit's checks, the one fault that only it stops, sprung on a real match worker.

The storm seldom springs these, because they need a store that loses writes at one exact moment.
"""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec
from redis.asyncio import Redis

from runebus.bus.publish import publish
from runebus.client import BusClient
from runebus.store.connection import connect
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from tools.chaos.checker import check
from tools.chaos.load import OPERATOR, SEATS
from tools.chaos.report import Report
from tools.chaos.system import PARTITIONS, System, running
from tools.chaos.told import Told

PARTITION = Partition("match", 0)
KEYS = PartitionKeys(PARTITION)
CREATE = {"type": "create_match", "game": "elementar", "seats": list(SEATS)}
END_TURN = {"type": "end_turn"}


class TrapSetup:
    def __init__(self, system: System, redis: Redis, client: BusClient, match: str) -> None:
        self.redis, self.client, self.match = redis, client, match
        self.worker = system.of("match")[0]
        self.told, self.violations = Told(), list[str]()

    async def send(self, actor: str, command: dict[str, Any], **options: Any) -> None:
        self.told.hear(actor, command, await self.client.send(self.match, command, actor=actor, **options))

    async def between_read_and_commit(self, fault: Callable[[list[bytes]], Awaitable[object]]) -> None:
        """Three commands wait in a paused worker's socket while `fault` strikes. It gets their ids."""
        while True:
            self.worker.signal(signal.SIGSTOP)
            await asyncio.sleep(0.05)
            # Otherwise it was paused between two reads.
            if await self._every_reader_waits():
                break
            self.worker.signal(signal.SIGCONT)
            await asyncio.sleep(0.05)
        batch = [Envelope(f"t{number}", self.match, "stranger", END_TURN) for number in range(3)]
        await publish(self.redis, PARTITION, [msgspec.json.encode(each) for each in batch])
        newest: Any = await self.redis.xrevrange(KEYS.commands, count=len(batch))
        await fault([entry for entry, _ in reversed(newest)])
        self.worker.signal(signal.SIGCONT)
        await self.send(SEATS[0], END_TURN)

    async def _every_reader_waits(self) -> bool:
        """The worker has a reader for each partition, and our client has one."""
        return bool((await self.redis.info("clients"))["blocked_clients"] == PARTITIONS + 1)


async def token(setup: TrapSetup) -> None:
    """The store is rolled back under the worker's cache."""
    names = [KEYS.position, KEYS.commands, KEYS.log, KEYS.stream(setup.match), KEYS.seen(setup.match)]
    rollback = setup.redis.pipeline(transaction=True)
    for name in names:
        rollback.restore(name, 0, await setup.redis.dump(name), replace=True)
    await setup.client.send(setup.match, END_TURN, actor=SEATS[0])
    await rollback.execute()
    await setup.send(SEATS[0], END_TURN)


async def cursor_exists(setup: TrapSetup) -> None:
    """Somebody trims the commands past the cursor, which may have cost unread ones."""
    await setup.between_read_and_commit(
        lambda ids: setup.redis.xtrim(KEYS.commands, minid=ids[0], approximate=False)
    )
    if "unread entries may be gone" not in setup.worker.log.read_text():
        setup.violations.append("the commands were trimmed past the cursor, and nobody was warned")


async def follows(setup: TrapSetup) -> None:
    """The store loses the first command of a batch that was read."""
    await setup.between_read_and_commit(lambda ids: setup.redis.xdel(KEYS.commands, ids[0]))


async def last_exists(setup: TrapSetup) -> None:
    """The store loses the last command of a batch that was read."""
    await setup.between_read_and_commit(lambda ids: setup.redis.xdel(KEYS.commands, ids[-1]))


async def seen(setup: TrapSetup) -> None:
    """A command is sent again when it would be legal again."""
    for seat in (0, 1, 0):
        await setup.send(SEATS[seat], END_TURN, id="once")


TRAPS = {trap.__name__: trap for trap in (token, cursor_exists, follows, last_exists, seen)}


async def spring(folder: Path, name: str, *, guarded: bool) -> list[str]:
    """The violations that the trap causes, with its check in place or without."""
    await asyncio.to_thread(folder.mkdir)
    async with (
        running(folder, ["match"], None if guarded else name) as system,
        connect(system.store.primary.url) as redis,
        BusClient(system.store.primary.url) as client,
    ):
        setup = TrapSetup(system, redis, client, f"{PARTITION}.trap")
        await setup.send(OPERATOR, CREATE)
        await TRAPS[name](setup)
        return setup.violations + (await check(system, setup.told))[0]


async def spring_every_trap(folder: Path, say: Callable[[str], None]) -> Report:
    report = Report([], {})
    for name in TRAPS:
        say(f"with and without the check {name}")
        report.violations.extend(await spring(folder / f"with-{name}", name, guarded=True))
        if harm := await spring(folder / f"without-{name}", name, guarded=False):
            report.figures[f"without {name}"] = harm[0]
        else:
            report.violations.append(f"nothing went wrong without the check {name}")
    return report
