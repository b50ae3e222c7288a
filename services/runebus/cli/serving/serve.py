"""What `up` and `serve` share."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    nullcontext,
    suppress,
)
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from runebus.archive.archiver.settings import ArchiveSettings
from runebus.archive.moving import use_archive_at
from runebus.bus.budget import GUARD
from runebus.bus.job import Bus
from runebus.bus.partitions import check_partition_count, ensure_partitions
from runebus.bus.settings import BusSettings
from runebus.cli.command_list import check_commands
from runebus.cli.flags.gateway import GatewayFlags
from runebus.cli.flags.store import StoreFlags, run
from runebus.cli.flags.variables import point_out_misspelt_variables
from runebus.cli.output.logs import Level, configure_logs
from runebus.cli.serving.child_process import in_child_process
from runebus.cli.serving.services import jobs_named
from runebus.client.urls import split_http_url
from runebus.errors import RunebusError
from runebus.gateway.settings import GatewaySettings
from runebus.heap import freeze_heap
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.project import project_root
from runebus.host.deployment import ANALYTICS, ARCHIVE, GATEWAY, Deployment, find_deployment
from runebus.host.running import hosting
from runebus.matches.finding import MatchFinder
from runebus.matches.stranding import refuse_to_strand
from runebus.operations.http.settings import HttpSettings, listed, proxy_network
from runebus.operations.processes import announcing
from runebus.store.connection import without_secrets
from runebus_contracts.match import KIND as MATCH

if TYPE_CHECKING:
    from runebus.gateway.gateway import Gateway

DEFAULT_PORT = 8470


@Parameter(name="*", group="Serving")
@dataclass(frozen=True, kw_only=True)
class ServingFlags:
    """
    Parameters
    ----------
    port
        The port of the gateway and the probes; 0 takes any free one. The gateway's default is 8470.
    metrics_port
        A port for Prometheus, to be kept from the public. The gateway's own port never has /metrics.
    host
        The address to listen on.
    trusted_proxy
        An address or network whose X-Forwarded-For header is believed. May be repeated.
    without
        A service that this deployment does without, so that it isn't missed. May be repeated.
    leave_stranded
        Start even if live matches need a game or rules that are missing. They wait until those are back.
    games
        The only games that players have, as in chess,go. By default, all that are installed.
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
        How long history stays in Redis before the archive takes it, unless Redis is full.
    idle_seconds
        How long a wallet, an album or a profile goes without a command before the archive takes it.
    group_lag_seconds
        How old a log's entry may get while it is kept for an outside consumer group.
        By default it is kept until Redis runs short of memory.
    sweep_seconds
        How long an idle archiver waits between looks.
    log_level
        The least severe lines to log.
    otlp
        Send a span for each command to this OTLP/HTTP collector. It needs the otel extra.
    """

    port: Annotated[int | None, Parameter(env_var="RUNEBUS_PORT")] = None
    metrics_port: Annotated[int | None, Parameter(env_var="RUNEBUS_METRICS_PORT")] = None
    host: Annotated[str, Parameter(env_var="RUNEBUS_HOST")] = "127.0.0.1"
    trusted_proxy: Annotated[tuple[str, ...], Parameter(env_var="RUNEBUS_TRUSTED_PROXY")] = ()
    without: Annotated[tuple[str, ...], Parameter(env_var="RUNEBUS_WITHOUT")] = ()
    leave_stranded: Annotated[bool, Parameter(env_var="RUNEBUS_LEAVE_STRANDED")] = False
    games: Annotated[tuple[str, ...], Parameter(env_var="RUNEBUS_GAMES")] = ()
    partitions: Annotated[int, Parameter(env_var="RUNEBUS_PARTITIONS")] = 1
    batch_size: Annotated[int, Parameter(env_var="RUNEBUS_BATCH_SIZE")] = BusSettings.batch_size
    cache_size: Annotated[int, Parameter(env_var="RUNEBUS_CACHE_SIZE")] = BusSettings.cache_size
    snapshot_every: Annotated[int, Parameter(env_var="RUNEBUS_SNAPSHOT_EVERY")] = BusSettings.snapshot_every
    lease_seconds: Annotated[float, Parameter(env_var="RUNEBUS_LEASE_SECONDS")] = BusSettings.lease_seconds
    retain_seconds: Annotated[float, Parameter(env_var="RUNEBUS_RETAIN_SECONDS")] = (
        ArchiveSettings.retain_seconds
    )
    idle_seconds: Annotated[float, Parameter(env_var="RUNEBUS_IDLE_SECONDS")] = ArchiveSettings.idle_seconds
    group_lag_seconds: Annotated[float | None, Parameter(env_var="RUNEBUS_GROUP_LAG_SECONDS")] = (
        ArchiveSettings.group_lag_seconds
    )
    sweep_seconds: Annotated[float, Parameter(env_var="RUNEBUS_SWEEP_SECONDS")] = (
        ArchiveSettings.sweep_seconds
    )
    log_level: Annotated[Level, Parameter(env_var="RUNEBUS_LOG_LEVEL")] = "info"
    otlp: Annotated[str | None, Parameter(env_var="RUNEBUS_OTLP")] = None

    def __post_init__(self) -> None:
        for name in ("trusted_proxy", "without", "games"):
            object.__setattr__(self, name, tuple(listed(getattr(self, name))))


DEFAULT_SERVING = ServingFlags()


def run_services(
    names: Sequence[str], store: StoreFlags, serving: ServingFlags, gateway_flags: GatewayFlags
) -> None:
    configure_logs(serving.log_level)
    point_out_misspelt_variables(StoreFlags, ServingFlags, GatewayFlags)
    check_partition_count(serving.partitions)
    GUARD.protect_server()
    deployment = find_deployment(serving.without, serving.games)
    check_commands(deployment.services.values())
    Catalogue(list(deployment.services.values())).check_project(deployment.without)
    if both := [name for name in names if name in serving.without]:
        raise RunebusError(f"--without leaves out {both[0]}, so it can't be served")
    if unknown := [name for name in names if name not in deployment.names]:
        raise RunebusError(f"no service is called {unknown[0]!r}; there are: {', '.join(deployment.names)}")
    settings = BusSettings(
        batch_size=serving.batch_size,
        cache_size=serving.cache_size,
        snapshot_every=serving.snapshot_every,
        lease_seconds=serving.lease_seconds,
    )
    retention = ArchiveSettings(
        retain_seconds=serving.retain_seconds,
        idle_seconds=serving.idle_seconds,
        group_lag_seconds=serving.group_lag_seconds,
        sweep_seconds=serving.sweep_seconds,
    )
    gateway_settings = gateway_flags.settings(with_site=GATEWAY in names)
    # Beside other services it gets a process of its own, since its tables take as much work as the moves.
    apart = [ANALYTICS] if ANALYTICS in names and len(names) > 1 else []
    http = HttpSettings(
        host=serving.host.strip().strip("[]"),
        port=DEFAULT_PORT if serving.port is None and GATEWAY in names else serving.port,
        metrics_port=serving.metrics_port,
        proxies=tuple(map(proxy_network, serving.trusted_proxy)),
    )

    # A service that writes to the archive may point the store at it. Any other must name the store's own.
    new_archive = store.archive if {ARCHIVE, ANALYTICS} & set(names) else None
    store = replace(store, archive=None) if new_archive else store

    async def work(bus: Bus) -> None:
        if new_archive:
            await use_archive_at(bus.redis, new_archive)
        if MATCH in names or GATEWAY in names:
            await refuse_to_strand(bus.redis, deployment.offered, leave=serving.leave_stranded)
        served = [service for name, service in deployment.services.items() if name in names]
        await Catalogue(served).check_project_against(deployment.store(bus))
        partitions = await ensure_partitions(bus.redis, serving.partitions)
        await deployment.release.note(bus.redis)
        async with AsyncExitStack() as stack:
            if MATCH in names:
                await stack.enter_async_context(MatchFinder(bus.redis).keeping_up())
            children = {
                name: await stack.enter_async_context(in_child_process(name, _variables(bus, serving)))
                for name in apart
            }
            here = [name for name in names if name not in (GATEWAY, *apart)]
            jobs = [job for name in here for job in jobs_named(name, bus, deployment, retention)]
            deployment.bundled.read_all()
            host = await stack.enter_async_context(hosting(bus, jobs))

            gateway = None
            if GATEWAY in names:
                gateway = await stack.enter_async_context(_gateway(bus, gateway_settings, deployment))

            def gateway_health() -> dict[str, bool]:
                return {} if gateway is None else {GATEWAY: gateway.is_healthy}

            def health_of_services() -> dict[str, bool]:
                # A service with no jobs, such as one that has only routes, is running too.
                return dict.fromkeys(here, True) | host.health_of_services() | gateway_health()

            def health() -> dict[str, bool]:
                return (
                    host.health()
                    | {name: process.is_ready for name, process in children.items()}
                    | gateway_health()
                )

            line = (
                f"ready services={','.join(names)} partitions={partitions} redis={without_secrets(bus.url)}"
            )
            for name, listener in _listeners(bus, health, gateway, http):
                line += f" {name}={await stack.enter_async_context(listener)}"
            await stack.enter_async_context(
                announcing(
                    bus.redis, health_of_services, deployment.names, versions=deployment.release.versions()
                )
            )
            for process in children.values():
                await process.until_ready()
            freeze_heap()
            print(line, flush=True)
            await host.until_failure()
            # The gateway alone has no job that could fail.
            await asyncio.Event().wait()

    # A signal is how a server is meant to end.
    with suppress(KeyboardInterrupt), _tracing(serving.otlp, names):
        run(store, work, settings)


def _variables(bus: Bus, serving: ServingFlags) -> dict[str, object]:
    return {
        "RUNEBUS_REDIS": bus.url,
        "RUNEBUS_DATA": bus.data,
        "RUNEBUS_ARCHIVE": bus.archive,
        "RUNEBUS_CONTENT": project_root(),
        "RUNEBUS_BATCH_SIZE": serving.batch_size,
        "RUNEBUS_LEASE_SECONDS": serving.lease_seconds,
        "RUNEBUS_BUDGET_SECONDS": GUARD.budgets.seconds,
        "RUNEBUS_LOG_LEVEL": serving.log_level,
        "RUNEBUS_WITHOUT": " ".join(serving.without) or None,
    }


def _tracing(endpoint: str | None, names: Sequence[str]) -> AbstractContextManager[None]:
    if endpoint is None:
        return nullcontext()
    if (collector := split_http_url(endpoint)) is None:
        raise RunebusError(f"--otlp takes an http or https URL, not {endpoint!r}")
    try:
        from runebus.operations.spans import tracing
    except ImportError:
        raise RunebusError("--otlp needs the otel extra: in a clone, pip install '.[otel]'") from None
    return tracing(
        collector.geturl().rstrip("/").removesuffix("/v1/traces"),
        f"runebus-{names[0]}" if len(names) == 1 else "runebus",
    )


def _gateway(
    bus: Bus, settings: GatewaySettings, deployment: Deployment
) -> AbstractAsyncContextManager["Gateway"]:
    from runebus.gateway.gateway import open_gateway

    return open_gateway(bus, settings, deployment)


def _listeners(
    bus: Bus, health: Callable[[], dict[str, bool]], gateway: "Gateway | None", http: HttpSettings
) -> Iterator[tuple[str, AbstractAsyncContextManager[str]]]:
    """A server for each port, under its name in the `ready` line. Litestar is slow to import."""
    if http.port is None and http.metrics_port is None:
        return
    from runebus.gateway.http.app import gateway_app
    from runebus.gateway.socket.upgrade import Upgrade
    from runebus.operations.http import server
    from runebus.operations.http.probes import metrics_route, no_metrics_route, probe_routes

    private = server.health_app([*probe_routes(bus.redis, health), metrics_route(bus.redis, health)])
    if http.metrics_port is not None:
        yield "metrics", server.serving(private, http.host, http.metrics_port, flag="--metrics-port")
    if http.port is None:
        return
    if gateway is None:
        yield "http", server.serving(private, http.host, http.port)
    else:
        server.allow_open_files(gateway.settings.max_sockets)
        app = gateway_app(gateway, http.host, [*probe_routes(bus.redis, health), no_metrics_route()])
        sockets = partial(Upgrade, gateway, http.host)
        yield "http", server.serving(app, http.host, http.port, http.proxies, sockets)
