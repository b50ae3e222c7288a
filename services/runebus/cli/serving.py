"""What `up` and `serve` share."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from cyclopts import Parameter

from runebus.archive import service as archive
from runebus.archive.settings import ArchiveSettings
from runebus.bus.connection import without_secrets
from runebus.bus.duty import Bus
from runebus.bus.host import hosting
from runebus.bus.partitions import ensure_partitions
from runebus.bus.settings import BusSettings
from runebus.cli.door import Door
from runebus.cli.logs import Level, configure_logs
from runebus.cli.services import SERVICES
from runebus.cli.sidecar import sidecar
from runebus.cli.store import Store, run
from runebus.errors import RunebusError
from runebus.gateway.settings import GatewaySettings
from runebus.heap import settle_heap

GATEWAY = "gateway"
# Beside other services it gets a process of its own: its tables take as much work as the moves themselves.
ANALYTICS = "analytics"
EVERY_SERVICE = (*SERVICES, GATEWAY)
DEFAULT_PORT = 8470


@Parameter(name="*", group="Serving")
@dataclass(frozen=True, kw_only=True)
class Serving:
    """
    Parameters
    ----------
    port
        The port of the gateway, probes and metrics; 0 takes any free one. The gateway's default is 8470.
    host
        The address to listen on.
    trusted_proxy
        An address or network whose X-Forwarded-For header is believed. May be repeated.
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
    retain_seconds
        How long history stays in Redis at the least, before the archive takes it.
    group_lag_seconds
        How old a log's entry may get while it is kept for an outside consumer group.
    sweep_seconds
        How long an idle archiver waits between looks.
    log_level
        The least severe lines to log.
    otlp
        Send a span for each command to this OTLP/HTTP collector. It needs the otel extra.
    """

    port: Annotated[int | None, Parameter(env_var="RUNEBUS_PORT")] = None
    host: Annotated[str, Parameter(env_var="RUNEBUS_HOST")] = "127.0.0.1"
    trusted_proxy: Annotated[tuple[str, ...], Parameter(env_var="RUNEBUS_TRUSTED_PROXY")] = ()
    partitions: Annotated[int, Parameter(env_var="RUNEBUS_PARTITIONS")] = 1
    batch_size: Annotated[int, Parameter(env_var="RUNEBUS_BATCH_SIZE")] = BusSettings.batch_size
    cache_size: Annotated[int, Parameter(env_var="RUNEBUS_CACHE_SIZE")] = BusSettings.cache_size
    snapshot_every: Annotated[int, Parameter(env_var="RUNEBUS_SNAPSHOT_EVERY")] = BusSettings.snapshot_every
    lease_seconds: Annotated[float, Parameter(env_var="RUNEBUS_LEASE_SECONDS")] = BusSettings.lease_seconds
    retain_seconds: Annotated[float, Parameter(env_var="RUNEBUS_RETAIN_SECONDS")] = (
        ArchiveSettings.retain_seconds
    )
    group_lag_seconds: Annotated[float, Parameter(env_var="RUNEBUS_GROUP_LAG_SECONDS")] = (
        ArchiveSettings.group_lag_seconds
    )
    sweep_seconds: Annotated[float, Parameter(env_var="RUNEBUS_SWEEP_SECONDS")] = (
        ArchiveSettings.sweep_seconds
    )
    log_level: Annotated[Level, Parameter(env_var="RUNEBUS_LOG_LEVEL")] = "info"
    otlp: Annotated[str | None, Parameter(env_var="RUNEBUS_OTLP")] = None


DEFAULT_SERVING = Serving()


def run_services(names: Sequence[str], store: Store, serving: Serving, door: Door) -> None:
    configure_logs(serving.log_level)
    settings = BusSettings(
        batch_size=serving.batch_size,
        cache_size=serving.cache_size,
        snapshot_every=serving.snapshot_every,
        lease_seconds=serving.lease_seconds,
    )
    retention = ArchiveSettings(
        retain_seconds=serving.retain_seconds,
        group_lag_seconds=serving.group_lag_seconds,
        sweep_seconds=serving.sweep_seconds,
    )
    services = SERVICES | {archive.NAME: partial(archive.archive_service, retention)}
    gateway_settings = door.settings()
    apart = [ANALYTICS] if ANALYTICS in names and len(names) > 1 else []
    port = DEFAULT_PORT if serving.port is None and GATEWAY in names else serving.port

    async def work(bus: Bus) -> None:
        partitions = await ensure_partitions(bus.redis, serving.partitions)
        async with AsyncExitStack() as stack:
            cars = {
                name: await stack.enter_async_context(sidecar(name, _variables(bus, serving)))
                for name in apart
            }
            here = [name for name in names if name not in (GATEWAY, *apart)]
            duties = [duty for name in here for duty in services[name]().duties(bus)]
            host = await stack.enter_async_context(hosting(bus, duties))

            def health() -> dict[str, bool]:
                return host.health() | {name: car.is_ready for name, car in cars.items()}

            line = (
                f"ready services={','.join(names)} partitions={partitions} redis={without_secrets(bus.url)}"
            )
            if port is not None:
                http = _http(bus, health, gateway_settings if GATEWAY in names else None, serving, port)
                line += f" http={await stack.enter_async_context(http)}"
            for car in cars.values():
                await car.until_ready()
            settle_heap()
            print(line, flush=True)
            await host.until_failure()
            # The gateway alone has no duty that could fail.
            await asyncio.Event().wait()

    # A signal is how a server is meant to end.
    with suppress(KeyboardInterrupt), _tracing(serving.otlp, names):
        run(store, work, settings)


def _variables(bus: Bus, serving: Serving) -> dict[str, object]:
    return {
        "RUNEBUS_REDIS": bus.url,
        "RUNEBUS_DATA": bus.data,
        "RUNEBUS_ARCHIVE": bus.archive,
        "RUNEBUS_BATCH_SIZE": serving.batch_size,
        "RUNEBUS_LEASE_SECONDS": serving.lease_seconds,
        "RUNEBUS_LOG_LEVEL": serving.log_level,
    }


def _tracing(endpoint: str | None, names: Sequence[str]) -> AbstractContextManager[None]:
    if endpoint is None:
        return nullcontext()
    if not endpoint.startswith(("http://", "https://")):
        raise RunebusError(f"--otlp takes an http or https URL, not {endpoint!r}")
    try:
        from runebus.operations.spans import tracing
    except ImportError:
        raise RunebusError("--otlp needs the otel extra: in a clone, pip install '.[otel]'") from None
    return tracing(endpoint, f"runebus-{names[0]}" if len(names) == 1 else "runebus")


@asynccontextmanager
async def _http(
    bus: Bus, health: Callable[[], dict[str, bool]], door: GatewaySettings | None, serving: Serving, port: int
) -> AsyncIterator[str]:
    """Serves the probes, and with `door` the gateway too. Litestar is slow to import."""
    from runebus.gateway.app import gateway_app
    from runebus.gateway.gateway import open_gateway
    from runebus.gateway.upgrade import Upgrade
    from runebus.health import server
    from runebus.health.probes import probe_routes

    async with AsyncExitStack() as stack:
        sockets = None
        if door is None:
            app: object = server.health_app(probe_routes(bus.redis, health))
        else:
            gateway = await stack.enter_async_context(open_gateway(bus, door))
            probes = probe_routes(bus.redis, lambda: {**health(), GATEWAY: gateway.is_healthy})
            app, sockets = gateway_app(gateway, serving.host, probes), partial(Upgrade, gateway, serving.host)
            server.allow_open_files(door.max_sockets)
        yield await stack.enter_async_context(
            server.serving(app, serving.host, port, serving.trusted_proxy, sockets)
        )
