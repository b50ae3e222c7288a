from typing import Annotated

import msgspec
from cyclopts import Parameter, validators
from msgspec.structs import replace
from rich.filesize import decimal

from runebus.archive.status import archive_status
from runebus.bus.duty import Bus
from runebus.bus.partitions import partitions_of
from runebus.bus.registry import post_of
from runebus.bus.topology import unconfirmed
from runebus.cli.output import say, say_json, say_table
from runebus.cli.services import SERVICES
from runebus.cli.store import DEFAULT_STORE, Store, run
from runebus.operations.status import MAX_BACKLOG_COUNTED, STUCK_SECONDS, Lag, Status, read_status
from runebus_domain.kernel.text import Span

GROUP = "Inspect"


def status(
    *,
    stuck_seconds: Annotated[
        float, Parameter(env_var="RUNEBUS_STUCK_SECONDS", validator=validators.Number(gte=0, lte=10**9))
    ] = STUCK_SECONDS,
    check: bool = False,
    json: bool = False,
    store: Store = DEFAULT_STORE,
) -> int:
    """Show who serves what, lag, dead letters, stuck sagas and memory, and warn if Redis could lose data.

    Parameters
    ----------
    stuck_seconds
        How long a step may wait before it counts as stuck.
    check
        Exit 1 if there is a warning, a dead letter or anything stuck.
    json
        Print it all as JSON.
    """

    async def work(bus: Bus) -> Status:
        # A service that has never been started isn't in the store's registry, and matters most.
        installed = [
            post_of(duty, partition, duty.consumer(partition).cursor)
            for service in SERVICES.values()
            for duty in service().duties(bus)
            for partition in await partitions_of(unconfirmed(bus.redis), duty.kind)
        ]
        found = await read_status(bus.redis, stuck_seconds, installed)
        return replace(found, warnings=[*found.warnings, *(await archive_status(bus.redis)).warnings])

    found = run(store, work)
    if json:
        say_json({"ok": not found.needs_attention, **msgspec.structs.asdict(found)})
    else:
        _say_status(found)
    return 1 if check and found.needs_attention else 0


def _say_status(found: Status) -> None:
    for server in found.primaries:
        limit = f"of {decimal(server.max_memory)}" if server.max_memory else "with no limit"
        place = f" at {server.name}" if server.name else ""
        replicas = f" Replicas: {server.replicas}" if server.name or server.replicas else ""
        say(f"{server.version}{place}: {decimal(server.used_memory)} used, {limit}.{replicas}")
    say(f"Partitions: {found.partitions}\n")
    say_table(("Duty", "Partition", "Backlog", "Lag", "Owner"), [_row(lag) for lag in found.duties])
    if not any(lag.owner for lag in found.duties):
        say([Span("No service is running on this store; `runebus up` starts them all.", "yellow")])
    letters = ", ".join(f"{count:,} on {partition}" for partition, count in found.dead_letters.items())
    say(["\nDead letters: ", Span(f"{letters} (runebus dead-letters list)", "red") if letters else "none"])
    say(["Stuck: ", Span(f"{len(found.stuck)} (runebus trace ID)", "red") if found.stuck else "nothing"])
    for stuck in found.stuck:
        say(["  ", Span(stuck.trace, "bold"), f"  {stuck.cause}"])
    for warning in found.warnings:
        say([Span(f"Warning: {warning}", "yellow")])


def _row(lag: Lag) -> tuple[str, ...]:
    backlog = f"{lag.backlog:,}{'+' if lag.backlog == MAX_BACKLOG_COUNTED else ''}"
    return lag.duty, lag.partition, backlog, f"{lag.seconds:,.1f} s", lag.owner or "nobody"
