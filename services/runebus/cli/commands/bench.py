from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec
from cyclopts import Parameter

from runebus.bus.job import Bus
from runebus.cli.flags.gateway import Secret
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say_json, say_table
from runebus.client.urls import gateway_url
from runebus.errors import RunebusError
from runebus.host.checks import CORE_WORKLOADS, loadable_services
from runebus.host.deployment import GATEWAY, find_deployment

if TYPE_CHECKING:
    from runebus.bench.driver import LoadFigures

GROUP = "Develop"

NAMES = (
    *CORE_WORKLOADS,
    *(name for service in loadable_services()[0] for name in service.hooks.workloads),
)
if TYPE_CHECKING:
    WorkloadName = str
else:
    WorkloadName = Literal[NAMES]

MAX_MATCHES = 50_000
MAX_SECONDS = 3_600
MAX_ARRIVALS = 1_000_000


def bench(
    *workloads: WorkloadName,
    matches: int = 500,
    seconds: float = 10.0,
    warm_up: float = 2.0,
    arrivals: float | None = None,
    server: Annotated[str | None, Parameter(env_var="RUNEBUS_SERVER")] = None,
    secret: Secret = None,
    store: StoreFlags = DEFAULT_STORE,
    json: bool = False,
) -> None:
    """Measure throughput and latency. Without --redis or --data, on a deployment that it then deletes.

    In a deployment that you name, all that it does stays on record.

    Parameters
    ----------
    workloads
        sockets and bus play the small game, and are the default for a deployment that you name.
        Otherwise, all.
    matches
        How many matches or players at once, each with one step in flight.
    seconds
        How long to measure each workload.
    warm_up
        How long to play before that.
    arrivals
        Steps a second in all, evenly spaced. By default, as many as are answered.
    server
        The deployment's gateway, as in http://127.0.0.1:8470. The workload sockets needs it.
    secret
        The gateway's --secret, if it has one.
    json
        Print a line of JSON for each workload.
    """
    from runebus.bench.driver import Pacing
    from runebus.bench.workloads import SOCKETS, Endpoints, find_workload, measure

    _check("matches", matches, 1, MAX_MATCHES)
    _check("seconds", seconds, 0.1, MAX_SECONDS)
    _check("warm-up", warm_up, 0, MAX_SECONDS)
    _check("arrivals", 1 if arrivals is None else arrivals, 1, MAX_ARRIVALS)
    pacing = Pacing(seconds=seconds, warm_up=warm_up, rate=arrivals)
    is_named = bool(store.redis or store.data)
    server = server and gateway_url(server)
    if server and not is_named:
        raise RunebusError("--server needs its store too, as --redis or --data: matches are created there")
    # Unasked, it only plays matches in a deployment that somebody keeps.
    names = workloads or (((SOCKETS, "bus") if server else ("bus",)) if is_named else NAMES)

    async def work(name: str, gateway: str | None, bus: Bus) -> "LoadFigures":
        return await measure(Endpoints(bus.url, gateway, secret if is_named else None), name, matches, pacing)

    rows = []
    with progress_bar() as bar:
        task = bar.add_task("", total=len(names))
        for name in names:
            bar.update(task, description=f"Measuring {name}")
            with _deployment(store if is_named else None, server) as (where, gateway_flags):
                figures = run(where, partial(work, name, gateway_flags))
            bar.advance(task)
            step = find_workload(name).step
            if json:
                say_json({"workload": name, "step": step, **msgspec.structs.asdict(figures)})
            latencies = (f"{each:,.1f}" for each in (figures.p50_ms, figures.p99_ms, figures.max_ms))
            rows.append([name, step, f"{figures.per_second:,.0f}", *latencies])
    if not json:
        say_table(["Workload", "Step", "A second", "p50 ms", "p99 ms", "Longest ms"], rows)


@contextmanager
def _deployment(store: StoreFlags | None, gateway: str | None) -> Iterator[tuple[StoreFlags, str | None]]:
    from runebus.bench.system import trial_deployment

    if store is not None:
        yield store, gateway
    else:
        with trial_deployment([name for name in find_deployment().names if name != GATEWAY]) as trial:
            yield StoreFlags(redis=trial.deployment.redis), trial.deployment.gateway


def _check(flag: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise RunebusError(f"--{flag} must be from {least:,} to {most:,}, not {value}")
