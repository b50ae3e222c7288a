from cyclopts import App
from msgspec import Struct

from runebus.bus.job import Bus
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.operations.server import check_writable, replicas_of
from runebus.store.topology import primaries, replicas_asked
from runebus.store.topology.replicas import forget_missing_replicas

GROUP = "Run"

replicas = App(name="replicas", help="Show the replicas that are waited for, or forget those that are gone.")


class PrimaryReplicas(Struct):
    """Only a cluster's have a `name`."""

    name: str
    attached: int
    awaited: int


@replicas.default
def show(*, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Show how many replicas each primary has, and how many are waited for.

    Parameters
    ----------
    json
        Print one object.
    """
    found = run(store, _count)
    _report(found, json=json)
    if not json and any(each.attached < each.awaited for each in found):
        say(
            "\nA primary that lacks a replica is paused until one attaches. If it is gone for good, and can't"
            f" be promoted: runebus replicas forget{store.flags()}"
        )


@replicas.command
def forget(*, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Play on with the replicas that are attached. A missing one must never be promoted afterwards.

    Parameters
    ----------
    json
        Print one object.
    """

    async def work(bus: Bus) -> list[PrimaryReplicas]:
        await check_writable(bus.redis)
        for primary in (await primaries(bus.redis)).values():
            await forget_missing_replicas(primary)
        return await _count(bus)

    found = run(store, work)
    _report(found, json=json)
    if not json and any(each.attached < each.awaited for each in found):
        say("\nPlay stays paused until you lower the replicas setting of every service and client.")
    elif not json:
        say("\nOnly attached replicas are waited for. Promote no other until it has attached and caught up.")


async def _count(bus: Bus) -> list[PrimaryReplicas]:
    await check_writable(bus.redis)
    return [
        PrimaryReplicas(name, *await replicas_of(primary, replicas_asked(bus.redis)))
        for name, primary in (await primaries(bus.redis)).items()
    ]


def _report(found: list[PrimaryReplicas], *, json: bool) -> None:
    if json:
        say_json({"primaries": found})
    else:
        rows = [(each.name or "the primary", str(each.attached), str(each.awaited)) for each in found]
        say_table(("Primary", "Attached", "Waited for"), rows)
