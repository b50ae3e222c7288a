"""What `up` and `serve` share."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from runebus.bus.connection import without_secrets
from runebus.bus.duty import Bus
from runebus.bus.host import hosting
from runebus.bus.partitions import ensure_partitions
from runebus.bus.settings import BusSettings
from runebus.cli.logs import Level, configure_logs
from runebus.cli.services import SERVICES
from runebus.cli.store import Store, run


@Parameter(name="*", group="Serving")
@dataclass(frozen=True, kw_only=True)
class Serving:
    """
    Parameters
    ----------
    port
        Answer GET /healthz on this port. 0 takes any free one.
    host
        The address to listen on.
    partitions
        Raise the store's partition count to this. It never falls.
    batch_size
        The most commands in one commit.
    cache_size
        The most aggregates that a worker keeps in memory for each partition.
    snapshot_every
        Versions between a stream's snapshots.
    lease_seconds
        How long a silent worker keeps its partitions.
    log_level
        The least severe lines to log.
    """

    port: Annotated[int | None, Parameter(env_var="RUNEBUS_PORT")] = None
    host: Annotated[str, Parameter(env_var="RUNEBUS_HOST")] = "127.0.0.1"
    partitions: Annotated[int, Parameter(env_var="RUNEBUS_PARTITIONS")] = 1
    batch_size: Annotated[int, Parameter(env_var="RUNEBUS_BATCH_SIZE")] = BusSettings.batch_size
    cache_size: Annotated[int, Parameter(env_var="RUNEBUS_CACHE_SIZE")] = BusSettings.cache_size
    snapshot_every: Annotated[int, Parameter(env_var="RUNEBUS_SNAPSHOT_EVERY")] = BusSettings.snapshot_every
    lease_seconds: Annotated[float, Parameter(env_var="RUNEBUS_LEASE_SECONDS")] = BusSettings.lease_seconds
    log_level: Annotated[Level, Parameter(env_var="RUNEBUS_LOG_LEVEL")] = "info"


DEFAULT_SERVING = Serving()


def run_services(names: Sequence[str], store: Store, serving: Serving) -> None:
    configure_logs(serving.log_level)
    settings = BusSettings(
        batch_size=serving.batch_size,
        cache_size=serving.cache_size,
        snapshot_every=serving.snapshot_every,
        lease_seconds=serving.lease_seconds,
    )

    async def work(bus: Bus) -> None:
        partitions = await ensure_partitions(bus.redis, serving.partitions)
        duties = [duty for name in names for duty in SERVICES[name]().duties(bus)]
        async with AsyncExitStack() as stack:
            host = await stack.enter_async_context(hosting(bus, duties))
            line = (
                f"ready services={','.join(names)} partitions={partitions} redis={without_secrets(bus.url)}"
            )
            if serving.port is not None:
                from runebus.health import server  # Litestar is slow to import.

                http = server.serving(server.health_app(host.health), serving.host, serving.port)
                line += f" http={await stack.enter_async_context(http)}"
            print(line, flush=True)
            await host.until_failure()

    # A signal is how a server is meant to end.
    with suppress(KeyboardInterrupt):
        run(store, work, settings)
