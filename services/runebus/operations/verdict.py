"""What is wrong with a system. `runebus status`, the console and the alerts show this and judge nothing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct, field

from runebus.operations.processes import Process, expected_services
from runebus.operations.server import Server

FILLING_PERCENT = 80

# deploy/prometheus/alerts.yml has an alert for each.
Cause = Literal["down", "unhealthy", "lagging", "stuck", "dead_letters", "unsafe", "filling"]


class HealthProblem(Struct, frozen=True):
    """`service` is empty for a problem of the store's."""

    cause: Cause
    service: str
    message: str


class ServiceState(Struct, frozen=True):
    """`processes` run it, and those that are `failing` can't do its work."""

    name: str
    processes: list[str]
    failing: list[str]


class Lag(Struct, frozen=True):
    """`backlog` is counted up to a limit. `seconds` is the age of the oldest unread entry."""

    job: str = field(name="duty")
    partition: str
    owner: str | None
    backlog: int
    seconds: float
    service: str


class Stuck(Struct, frozen=True):
    """`trace` is what to give to `runebus trace`. `service` is the one that it waits for."""

    trace: str
    cause: str
    service: str


def service_states(processes: Sequence[Process], installed: Collection[str]) -> list[ServiceState]:
    """The living processes say what ought to run, so that the answer doesn't depend on who asks."""
    expected = expected_services(processes) or installed
    return [
        ServiceState(
            name,
            sorted({process.name for process in processes if name in process.runs}),
            sorted({process.name for process in processes if name in process.failing}),
        )
        for name in sorted(expected)
    ]


def problems_of(
    services: Sequence[ServiceState],
    lags: Sequence[Lag],
    stuck: Sequence[Stuck],
    dead_letters: Mapping[str, int],
    warnings: Sequence[str],
    server: Server,
    lagging_seconds: float,
) -> list[HealthProblem]:
    """`dead_letters` are counted by service. Work that waits for a stopped service isn't a second problem."""
    down = [service.name for service in services if not service.processes]
    return [
        *(HealthProblem("down", name, f"{name} isn't running") for name in down),
        *(
            HealthProblem(
                "unhealthy", each.name, f"{each.name} can't do its work in {', '.join(each.failing)}"
            )
            for each in services
            if each.failing
        ),
        *(problem for problem in _waiting(lags, stuck, lagging_seconds) if problem.service not in down),
        *(
            HealthProblem("dead_letters", name, f"{name or 'a service'} has {_count(count, 'dead letter')}")
            for name, count in dead_letters.items()
        ),
        *(HealthProblem("unsafe", "", warning) for warning in warnings),
        *_filling(server),
    ]


def _waiting(lags: Sequence[Lag], stuck: Sequence[Stuck], lagging_seconds: float) -> Iterator[HealthProblem]:
    late = [lag for lag in lags if lag.backlog and lag.seconds >= lagging_seconds]
    for name in sorted({lag.service for lag in late}):
        worst = max((lag for lag in late if lag.service == name), key=lambda lag: lag.seconds)
        message = f"{name or worst.job} is {worst.seconds:,.0f} s behind on {worst.partition}"
        yield HealthProblem("lagging", name, message)
    for name in sorted({each.service for each in stuck}):
        count = sum(each.service == name for each in stuck)
        yield HealthProblem("stuck", name, f"{name or 'a service'} holds up {_count(count, 'saga')}")


def _filling(server: Server) -> Iterator[HealthProblem]:
    if server.max_memory and (percent := server.used_memory * 100 // server.max_memory) >= FILLING_PERCENT:
        yield HealthProblem("filling", "", f"Redis is {percent}% full, and refuses commands at 100%")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
