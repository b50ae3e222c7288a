"""Many runs, on all cores, added up."""

import gc
import multiprocessing
import signal
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from runebus.testing.simulation.faults import FaultOptions
from tools.deployment import played_deployment
from tools.simulator.run import Run, simulate

MOST_FAILURES_LISTED = 20
# From this many runs on, a campaign fails if it never took one of the economy's paths.
LONG = 1_000
ECONOMY = (
    "inventory: offer_delivered",
    "inventory: offer_cancelled",
    "inventory: offer_refunded",
    "inventory: bundle_taken_back",
    "rewards: reward_earned streak",
    "rewards: reward_earned gift",
    "payment: payment_delivered",
    "payment: payment_taken_back",
    "payment: shortfall_recorded",
    "pairing: pot_shared",
    "album: items_drawn",
)


@dataclass
class Tally:
    """`failures` has the first failed runs, by seed, and `failed` counts them all."""

    runs: int = 0
    failed: int = 0
    failures: dict[int, list[str]] = field(default_factory=dict)
    totals: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    paths: Counter[str] = field(default_factory=Counter)

    def add(self, run: Run) -> None:
        self.runs += 1
        self.failed += bool(run.failures)
        if run.failures and len(self.failures) < MOST_FAILURES_LISTED:
            self.failures[run.seed] = run.failures
        self.totals.update(run.totals)
        self.faults.update(run.faults)
        self.paths.update(run.paths)

    def missed(self) -> list[str]:
        """The economy's paths that no run took, less those of services that are left out."""
        kinds = played_deployment().aggregates
        # An album's items and a bundle need the inventory too.
        wanted = (path for path in ECONOMY if {path.partition(":")[0], "inventory"} <= kinds.keys())
        return [path for path in wanted if not any(each.startswith(path) for each in self.paths)]


def run_all(seeds: range, options: FaultOptions, jobs: int) -> Iterator[Run]:
    """In the order of the seeds, so that the report doesn't depend on `jobs`."""
    one = partial(_run_one, options=options)
    if jobs == 1:
        _prepare()
        yield from map(one, seeds)
        return
    played_deployment().bundled.read_all()  # A forked process inherits it.
    with multiprocessing.Pool(jobs, _prepare_child) as pool:
        yield from pool.imap(one, seeds, chunksize=10)


def _run_one(seed: int, options: FaultOptions) -> Run:
    run = simulate(seed, options)
    # All that a run leaves is garbage. Collecting it once is cheaper than doing so as it grows.
    gc.collect(0 if seed % 100 else 2)
    return run


def _prepare() -> None:
    played_deployment().bundled.read_all()
    # The collector would walk the modules and the content again in every run.
    gc.freeze()
    gc.disable()


def _prepare_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _prepare()
