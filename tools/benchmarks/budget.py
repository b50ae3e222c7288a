"""What the time budget costs a worker's deciding, and what a batch of loops costs.

Run it as `python -m tools.benchmarks.budget`. Times are processor time, the least of several rounds.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

from runebus.bus.budget import GUARD
from runebus.bus.content.sources import StoreSources
from runebus.bus.worker.cache import LoadedAggregate
from runebus.bus.worker.draft import Draft
from runebus.bus.worker.intake import read_incoming
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally, unruly
from tests.support.wire import CREATE, MATCH, add, envelope

PARTITION = Partition("match", 0)
DECIDER = MatchDecider({"tally": tally.GAME, "unruly": unruly.GAME})
BATCH = 256
ROUNDS = 150


def decide(payloads: list[bytes], loaded: dict[str, Any]) -> Draft[Any]:
    nothing: Any = None
    draft = Draft(DECIDER, PartitionKeys(PARTITION), StoreSources(nothing, nothing), loaded, {})
    entries = [(b"1-%d" % n, {b"json": raw}) for n, raw in enumerate(payloads)]
    for incoming in read_incoming(entries, PARTITION):
        draft.add(incoming)
    return draft


def begin(game: str, names: list[str]) -> dict[str, Any]:
    creations = [envelope("c", {**CREATE, "game": game}, stream=name) for name in names]
    return decide(creations, dict.fromkeys(names, LoadedAggregate(None))).decided()


def seconds(work: Callable[[], object]) -> float:
    began = time.thread_time()
    work()
    return time.thread_time() - began


def least(work: Callable[[], object]) -> float:
    """In µs for each item of a batch."""
    return min(seconds(work) for _ in range(ROUNDS)) / BATCH * 1e6


def call_nothing() -> None:
    for _ in range(BATCH):
        GUARD.run(MATCH, 1, "add", (MATCH, None, None), max, 1, 2, 3)


def main() -> None:
    loaded, moves = begin("tally", [MATCH]), [envelope(f"m{number}", add()) for number in range(BATCH)]

    guard, deciding = least(call_nothing), least(partial(decide, moves, loaded))
    print(f"a guarded call: {guard:.2f} µs, {guard / deciding:.1%} of the simplest move ({deciding:.1f} µs)")
    for count in (1, BATCH):
        names = [f"match.0.{count}x{number}" for number in range(count)]
        loops = [envelope("loop", unruly.misbehave("loop"), stream=name) for name in names]
        with patch.object(GUARD, "budgets", type(GUARD.budgets)(GUARD.budgets.seconds)):
            spent = seconds(partial(decide, loops, begin("unruly", names)))
        print(f"a batch with a loop in each of {count} matches: {spent:.1f} s")


if __name__ == "__main__":
    main()
