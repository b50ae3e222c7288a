from typing import Annotated

from cyclopts import Parameter, validators
from rich.filesize import decimal

from runebus.bus.job import Bus
from runebus.bus.leases.registry import Assignment, assignment_of
from runebus.bus.partitions import partitions_of
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.cli.serving.services import jobs_named
from runebus.host.deployment import find_deployment
from runebus.operations.status import MAX_BACKLOG_COUNTED, STUCK_SECONDS, Status, read_status
from runebus.operations.verdict import Lag
from runebus.store.topology import unconfirmed
from runebus_domain.kernel.text import Span

GROUP = "Inspect"


def status(
    *,
    stuck_seconds: Annotated[
        float, Parameter(env_var="RUNEBUS_STUCK_SECONDS", validator=validators.Number(gte=0, lte=10**9))
    ] = STUCK_SECONDS,
    check: bool = False,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> int:
    """Say whether all is well, and show the services, their lag, dead letters, stuck sagas and memory.

    Parameters
    ----------
    stuck_seconds
        How long a step may wait before it counts as stuck. Half as long counts as lagging.
    check
        Exit 1 unless all is well.
    json
        Print it all as JSON.
    """

    async def work(bus: Bus) -> Status:
        # A service that has never been started isn't in the store's registry, and matters most.
        installed = {name: await _assignments(bus, name) for name in find_deployment().names}
        return await read_status(bus.redis, stuck_seconds, installed)

    found = run(store, work)
    if json:
        say_json(found)
    else:
        _say_status(found)
    return 1 if check and not found.ok else 0


async def _assignments(bus: Bus, service: str) -> list[Assignment]:
    return [
        assignment_of(job, partition, job.consumer(partition).cursor)
        for job in jobs_named(service, bus, find_deployment())
        for partition in await partitions_of(unconfirmed(bus.redis), job.kind)
    ]


def _say_status(found: Status) -> None:
    for server in found.primaries:
        limit = f"of {decimal(server.max_memory)}" if server.max_memory else "with no limit"
        place = f" at {server.name}" if server.name else ""
        replicas = f" Replicas: {server.replicas}" if server.name or server.replicas else ""
        memory = f"{decimal(server.used_memory)} used, {limit}" if server.has_info else "memory unknown"
        say(f"{server.version}{place}: {memory}.{replicas}")
    say(f"Partitions: {found.partitions}\n")
    say_table(
        ("Service", "Processes"),
        [(each.name, ", ".join(each.processes) or "none") for each in found.services],
    )
    say("")
    say_table(("Duty", "Partition", "Backlog", "Lag", "Owner"), [_row(lag) for lag in found.jobs])
    letters = ", ".join(f"{count:,} on {partition}" for partition, count in found.dead_letters.items())
    say(["\nDead letters: ", Span(f"{letters} (runebus dead-letters list)", "red") if letters else "none"])
    say(["Stuck: ", Span(f"{len(found.stuck)} (runebus trace ID)", "red") if found.stuck else "nothing"])
    for stuck in found.stuck:
        say(["  ", Span(stuck.trace, "bold"), f"  {stuck.cause}"])
    say(["\n", Span("All is well.", "green") if found.ok else Span("Needs attention:", "red")])
    for problem in found.problems:
        say(f"  {problem.message}")
    if not any(service.processes for service in found.services):
        say([Span("No service is running on this store; `runebus up` starts them all.", "yellow")])


def _row(lag: Lag) -> tuple[str, ...]:
    backlog = f"{lag.backlog:,}{'+' if lag.backlog == MAX_BACKLOG_COUNTED else ''}"
    return lag.job, lag.partition, backlog, f"{lag.seconds:,.1f} s", lag.owner or "nobody"
