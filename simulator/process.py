"""A process that follows a source from its stored cursor, as bus/subscriber.py does, and its faults."""

from collections.abc import Callable, Generator
from functools import partial
from typing import TypeAlias

from runebus.bus.cursor import CommitConflict
from simulator.store import Entry, Source
from simulator.world import World

WATCHDOG_MS = 400

# A process yields between any two calls to the store, with a name for where it is. Faults strike there.
Steps: TypeAlias = Generator[str, None, None]
_IDLE, _STALLED = "while idle", "while stalled"


class Process:
    role = ""

    def __init__(self, world: World, post: str, source: Source, another: Callable[[], "Process"]) -> None:
        self.world = world
        self.post = self.name = post
        self.source = source
        self.token = 0
        self.away_since: int | None = None
        self._another = another
        self._steps = self._follow()
        self._retires_at: int | None = None
        # Only the latest of the calls that are scheduled for it counts.
        self._turn = 0

    def reset(self) -> None:
        """Forget all that came from the store."""

    def tick(self) -> None:
        """Called before each read."""

    def next_alarm(self) -> int | None:
        return None

    def handle(self, batch: list[Entry]) -> Steps:
        raise NotImplementedError

    def go_on(self, delay: int) -> None:
        self._turn += 1
        self.world.timeline.after(delay, partial(self._step, self._turn))

    def _follow(self) -> Steps:
        world, store = self.world, self.world.store
        self.reset()
        position, self.token = store.position(self.post)
        has_stalled = False
        while self._retires_at is None or world.timeline.now < self._retires_at:
            self.tick()
            if batch := self.source.after(position, world.batch_size):
                position, has_stalled = batch[-1].number, False
                if world.strikes("skip"):
                    world.timeline.fault(self.name, f"{self.role} skips a batch")
                    continue
                if world.strikes("rival"):
                    self._start_rival(0, world.timeline.between(100, 5_000))
                yield from self.handle(batch)
            elif not self.source.after(store.position(self.post)[0], 1):
                yield _IDLE
            elif has_stalled:
                raise CommitConflict("watchdog")
            else:
                has_stalled = True
                yield _STALLED
        self.source.wake()

    def _step(self, turn: int) -> None:
        if turn != self._turn:
            return
        self._turn += 1
        world, timeline = self.world, self.world.timeline
        try:
            place = next(self._steps)
        except StopIteration:
            return
        except CommitConflict as conflict:
            timeline.faults[f"{self.role} restarts: {conflict}"] += 1
            timeline.note(self.name, f"restarts from the stored cursor: {conflict}")
            self._restart(timeline.between(5, 200))
            return
        if place is _IDLE:
            self._sleep()
        elif place is _STALLED:
            self.go_on(WATCHDOG_MS)
        elif world.strikes("crash"):
            timeline.fault(self.name, f"{self.role} crashes {place}")
            self.away_since = self.away_since or timeline.now
            self._restart(world.a_long_while())
        elif world.strikes("pause"):
            self._pause(place)
        else:
            self.go_on(timeline.between(0, 4))

    def _sleep(self) -> None:
        timeline = self.world.timeline
        if (due := self.next_alarm()) is not None:
            self.go_on(max(due - timeline.now, 0) + timeline.between(0, 200))
        self.source.sleepers.append(partial(self._wake, self._turn))

    def _wake(self, turn: int) -> None:
        if turn == self._turn:
            self.go_on(self.world.timeline.between(0, 4))

    def _restart(self, delay: int) -> None:
        self._steps = self._follow()
        self.go_on(delay)

    def _pause(self, place: str) -> None:
        """It wakes with its batch and its cache, perhaps long after another has taken over."""
        timeline, length = self.world.timeline, self.world.a_long_while()
        timeline.fault(self.name, f"{self.role} pauses {place}", f"{length:,} ms")
        if timeline.happens(0.5):
            self._start_rival(min(length // 2, 2_000), length + 500)
        else:
            self.away_since = self.away_since or timeline.now
        self.go_on(length)

    def _start_rival(self, delay: int, lifetime: int) -> None:
        if self._retires_at is None:
            rival = self._another()
            rival.name = f"{self.post} (rival)"
            rival._retires_at = self.world.timeline.now + lifetime
            self.world.timeline.fault(rival.name, f"{self.role} gets a rival")
            rival.go_on(delay)
