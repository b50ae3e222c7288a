"""What a service asks of the bus: for each partition of a kind, one consumer somewhere."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from redis.asyncio import Redis

from runebus.archive.storage import Storage
from runebus.archive.storage.location import open_archive
from runebus.bus.content.sources import new_secret
from runebus.bus.cursor import Cursor
from runebus.bus.functions import LIBRARY, Library
from runebus.bus.settings import BusSettings
from runebus.bus.upgrades.releases import Release
from runebus.store.connection import Entry
from runebus.turns import Turns
from runebus_contracts.ids import Partition


@dataclass(frozen=True)
class Bus:
    url: str
    redis: Redis
    settings: BusSettings
    library: Library = LIBRARY
    # Where to begin an archive, if the store has none yet. By default, in a new folder under `data`.
    archive: str | None = None
    data: Path | None = None
    # Where decisions get their secrets. The simulator draws them from its seed.
    entropy: Callable[[], str] = new_secret
    # Without them, as in the simulator, what is meant for a worker process runs in this one.
    has_workers: bool = True
    release: Release = field(default_factory=Release)
    # What all the process's work on the bus runs through, apart from moves.
    turns: Turns = field(default_factory=Turns)

    async def storage(self) -> Storage:
        """The store's archive. Ask each time that you need it: the store says where it is."""
        return await open_archive(self.redis, self.archive, self.data)


class Consumer(Protocol):
    cursor: Cursor
    batch_size: int

    async def reset(self) -> None:
        """End any work in hand and forget all that came from the store. Its subscriber has stopped."""

    async def tick(self) -> None:
        """Called several times a second while the subscriber reads, perhaps in the middle of a batch."""

    async def handle(self, entries: list[Entry]) -> None:
        """Handle a batch and move the stored cursor past it, or raise: now, or from the next call."""


@dataclass(frozen=True)
class Job:
    """Processes that run a job of the same `name` share out its partitions."""

    name: str
    kind: str
    consumer: Callable[[Partition], Consumer]
    service: str = ""
    # Another service, without which the job isn't run.
    on_behalf_of: str = ""
