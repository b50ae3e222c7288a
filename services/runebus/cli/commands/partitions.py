from typing import Annotated

from cyclopts import App, Parameter, validators

from runebus.bus.job import Bus
from runebus.bus.partitions import ensure_partitions, partition_count
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.host.deployment import find_deployment
from runebus.operations.placement import Placement, placements
from runebus_contracts.limits import MAX_PARTITIONS

GROUP = "Run"

partitions = App(name="partitions", help="Show the partitions, or add some to a running system.")


@partitions.default
def show(*, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show each partition's streams, its worker, and on a cluster its slot and its primary.

    Parameters
    ----------
    json
        Print one object.
    """
    kinds = sorted(find_deployment().aggregates)

    async def work(bus: Bus) -> tuple[int, list[Placement]]:
        return await partition_count(bus.redis), await placements(bus.redis, kinds)

    count, found = run(store, work)
    if json:
        say_json({"count": count, "partitions": found})
        return
    say(f"Partitions of each kind: {count}\n")
    columns = 5 if any(each.primary for each in found) else 3
    rows = [
        (each.partition, f"{each.streams:,}", each.worker or "nobody", str(each.slot), each.primary or "")
        for each in found
    ]
    say_table(("Partition", "Streams", "Worker", "Slot", "Primary")[:columns], [r[:columns] for r in rows])


@partitions.command
def add(
    count: Annotated[int, Parameter(validator=validators.Number(gte=1, lt=MAX_PARTITIONS))] = 1,
    /,
    *,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Add partitions to every kind. No data moves and nothing restarts. They can't be taken away again.

    Parameters
    ----------
    count
        How many to add.
    json
        Print one object.
    """

    async def work(bus: Bus) -> tuple[int, int]:
        before = await partition_count(bus.redis)
        return before, await ensure_partitions(bus.redis, before + count)

    before, after = run(store, work)
    if json:
        say_json({"before": before, "count": after})
    else:
        say(f"Partitions: {after}, up from {before}. New matches and new players are spread over them all.")
