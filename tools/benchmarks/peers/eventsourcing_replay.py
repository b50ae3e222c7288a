"""How fast pyeventsourcing rebuilds matches of the race game from its SQLite file store.

For fairness: one aggregate a match, one event a move, and the library's own JSON transcoder, with no
compression or encryption. Snapshots and the aggregate cache are off, since replay is what is measured. The
file has just been written, so it is read from the page cache. Events are applied without checking the rules
again, and the event that creates a match counts as one. The library is measured as it comes, and also tuned:
with its default projector less an `assert isinstance`, which takes over half of the time on Python 3.11.
"""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate

GOAL = 10**9


class Race(Aggregate):
    def __init__(self) -> None:
        self.total = 0
        self.turn = 0
        self.winner: int | None = None

    class Added(Aggregate.Event):
        seat: int
        amount: int

        def apply(self, race: "Race") -> None:
            race.total += self.amount
            race.turn = 1 - self.seat
            if race.total >= GOAL:
                race.winner = self.seat

    def add(self, seat: int, amount: int) -> None:
        if self.winner is not None:
            raise ValueError("the match is over")
        if seat != self.turn:
            raise ValueError(f"it is not seat {seat}'s turn")
        if not 1 <= amount <= 9:
            raise ValueError(f"the amount must be from 1 to 9, not {amount}")
        self.trigger_event(self.Added, seat=seat, amount=amount)


def project(race: Race | None, events: Iterable[Aggregate.Event]) -> Race | None:
    for event in events:
        race = event.mutate(race)
    return race


@contextmanager
def stored(matches: int, moves: int) -> Iterator[Callable[..., float]]:
    """Store the matches, and yield a function that replays them all and returns events a second."""
    amounts = [move % 9 + 1 for move in range(moves)]
    expected = sum(amounts)
    with tempfile.TemporaryDirectory() as folder:
        env = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(Path(folder, "races.db"))}
        with closing(Application[UUID](env=env)) as application:
            races = [Race() for _ in range(matches)]
            for race in races:
                for move, amount in enumerate(amounts):
                    race.add(move % 2, amount)
            application.save(*races)
            ids = [race.id for race in races]

            def replay(*, tuned: bool = False) -> float:
                options = {"projector_func": project} if tuned else {}
                events = 0
                start = time.perf_counter()
                for race_id in ids:
                    race: Race = application.repository.get(race_id, **options)
                    if race.total != expected:
                        raise RuntimeError(f"a match replayed to a total of {race.total}, not {expected}")
                    events += race.version
                return events / (time.perf_counter() - start)

            yield replay
