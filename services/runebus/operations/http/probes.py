"""/healthz and /readyz, which are on every port, and /metrics, which is on all but the gateway's."""

import asyncio
import ipaddress
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from litestar import Request, Response, get
from litestar.handlers import HTTPRouteHandler
from prometheus_client import CONTENT_TYPE_LATEST
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.operations.exposition import exposition
from runebus.operations.server import check_writable

T = TypeVar("T")

# These need no login, so however often they are asked, the store is asked at most this often.
FRESH_SECONDS = 1.0
STORE_SECONDS = 2.0


def probe_routes(redis: Redis, health: Callable[[], Mapping[str, bool]]) -> list[HTTPRouteHandler]:
    """`access` is for the gateway, which serves these beside its own routes."""

    async def ping() -> bool:
        try:
            async with asyncio.timeout(STORE_SECONDS):
                await check_writable(redis)
        except (RedisError, TimeoutError):
            return False
        return True

    store_answers = _shared(ping)

    @get("/healthz", access="static", include_in_schema=False)
    async def healthz() -> Response[dict[str, bool]]:
        return _verdict(dict(health()))

    @get("/readyz", access="static", include_in_schema=False)
    async def readyz() -> Response[dict[str, bool]]:
        return _verdict({**health(), "store": await store_answers()})

    return [healthz, readyz]


def metrics_route(redis: Redis, health: Callable[[], Mapping[str, bool]]) -> HTTPRouteHandler:
    scrape = _shared(lambda: exposition(redis, health()))

    @get("/metrics")
    async def metrics(request: Request[Any, Any, Any]) -> Response[bytes]:
        if not _is_from_inside(request):
            return _forbidden(b"/metrics answers only direct requests from private addresses\n")
        return Response(await scrape(), media_type=CONTENT_TYPE_LATEST)

    return metrics


def no_metrics_route() -> HTTPRouteHandler:
    """For the gateway's port, where nothing tells Prometheus from a stranger whom a proxy has passed on."""

    @get("/metrics", access="static", include_in_schema=False)
    async def no_metrics() -> Response[bytes]:
        return _forbidden(b"the gateway's port has no metrics; see --metrics-port\n")

    return no_metrics


def _forbidden(cause: bytes) -> Response[bytes]:
    return Response(cause, status_code=403, media_type="text/plain")


def _verdict(parts: dict[str, bool]) -> Response[dict[str, bool]]:
    return Response(parts, status_code=200 if all(parts.values()) else 503)


def _is_from_inside(request: Request[Any, Any, Any]) -> bool:
    """A second guard, for a port that was opened to the world or given a proxy by mistake."""
    if request.client is None or any(name in request.headers for name in ("x-forwarded-for", "forwarded")):
        return False
    return not ipaddress.ip_address(request.client.host).is_global


def _shared(ask: Callable[[], Awaitable[T]]) -> Callable[[], Awaitable[T]]:
    latest: asyncio.Future[T] | None = None
    asked_at = 0.0

    def answer() -> Awaitable[T]:
        nonlocal latest, asked_at
        if latest is None or (latest.done() and time.monotonic() - asked_at >= FRESH_SECONDS):
            latest, asked_at = asyncio.ensure_future(ask()), time.monotonic()
        return asyncio.shield(latest)

    return answer
