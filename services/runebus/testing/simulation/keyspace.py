"""The fake store's data. Each write keeps its undoing, so that the store can be rolled back."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from operator import attrgetter
from typing import Any, TypeAlias

from runebus.store.connection import order_of
from runebus.testing.simulation.loop import VirtualLoop

# An entry's id, as its time and its number.
Position: TypeAlias = tuple[int, int]

_POSITION = attrgetter("position")


@dataclass(slots=True)
class Write:
    """All that one call to the store has changed."""

    number: int
    undoing: list[Callable[[], object]] = field(default_factory=list)
    is_lost: bool = False


@dataclass(slots=True, eq=False)
class FakeEntry:
    id: bytes
    position: Position
    fields: dict[bytes, bytes]
    write: Write


class FakeStream:
    def __init__(self) -> None:
        self.entries: list[FakeEntry] = []
        # Each is called once, when there may be more to read.
        self.waiters: list[Callable[[], object]] = []

    def after(self, position: Position, most: int) -> list[FakeEntry]:
        start = bisect_right(self.entries, position, key=_POSITION)
        return self.entries[start : start + most]

    def has(self, position: Position) -> bool:
        index = bisect_left(self.entries, position, key=_POSITION)
        return index < len(self.entries) and self.entries[index].position == position

    def range(self, first: str, last: str, most: int | None) -> list[FakeEntry]:
        """With the bounds that XRANGE takes."""
        start, end = 0, len(self.entries)
        if first != "-":
            search = bisect_right if first.startswith("(") else bisect_left
            start = search(self.entries, order_of(first.lstrip("(")), key=_POSITION)
        if last != "+":
            is_open = last.startswith("(")
            bound = order_of(last.lstrip("(") + ("" if "-" in last else f"-{2**64 - 1}"))
            end = (bisect_left if is_open else bisect_right)(self.entries, bound, key=_POSITION)
        return self.entries[start:end][:most]

    def wake(self) -> None:
        waiters, self.waiters = self.waiters, []
        for waiter in waiters:
            waiter()


class Keyspace:
    """Hashes, sets and sorted sets are all `maps`, from a field or a member to its value or its score."""

    def __init__(self, loop: VirtualLoop) -> None:
        self.strings: dict[str, bytes] = {}
        self.maps: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.streams: defaultdict[str, FakeStream] = defaultdict(FakeStream)
        self.rollbacks = 0
        # Told the key of each stream that gets its first entry.
        self.on_new_stream: Callable[[str], None] = lambda key: None
        self._loop = loop
        self._numbers = count(1)
        self._journal = [Write(0)]
        self._acknowledged = 0
        self._last_writes: dict[str, Write] = {}

    def begin_write(self) -> Write:
        self._journal.append(write := Write(next(self._numbers)))
        return write

    def set(self, key: str, value: bytes | None) -> None:
        self._change(key, self.strings, key, value)

    def set_field(self, key: str, name: str, value: object) -> None:
        """None removes it."""
        self._change(key, self.maps[key], name, value)

    def append(self, key: str, fields: dict[bytes, bytes], position: Position | None = None) -> FakeEntry:
        position = position or (self._loop.now, next(self._numbers))
        stream, write = self.streams[key], self._journal[-1]
        if not stream.entries:
            self.on_new_stream(key)
        stream.entries.append(entry := FakeEntry(b"%d-%d" % position, position, fields, write))
        write.undoing.append(stream.entries.pop)
        self._last_writes[key] = write
        if stream.waiters:
            stream.wake()
        return entry

    def acknowledge(self, write: Write) -> None:
        """A client or an observer has been told of this write, which confirms all that came before it."""
        self._acknowledged = max(self._acknowledged, write.number)

    def acknowledge_key(self, key: str) -> None:
        if key in self._last_writes:
            self.acknowledge(self._last_writes[key])

    def roll_back(self, most: int, *, acknowledged_too: bool) -> int:
        """Lose up to `most` of the latest writes, and say how many."""
        floor, lost = 0 if acknowledged_too else self._acknowledged, 0
        while lost < most and self._journal[-1].number > floor:
            write = self._journal.pop()
            write.is_lost, lost = True, lost + 1
            for undo in reversed(write.undoing):
                undo()
        if lost:
            self.rollbacks += 1
            for stream in self.streams.values():
                stream.wake()
        return lost

    def _change(self, key: str, mapping: dict[str, Any], name: str, value: object) -> None:
        self._last_writes[key] = write = self._journal[-1]
        write.undoing.append(partial(_put, mapping, name, mapping.get(name)))
        _put(mapping, name, value)


def _put(mapping: dict[str, Any], name: str, value: object) -> None:
    if value is None:
        mapping.pop(name, None)
    else:
        mapping[name] = value
