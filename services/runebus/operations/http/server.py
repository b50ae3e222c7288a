import asyncio
import re
import resource
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import uvicorn
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler

from runebus.errors import RunebusError
from runebus.operations.http import connection

# How long requests may take to finish at a shutdown.
LINGER_SECONDS = 5

_SITE = re.compile(r"\A(?:https?|wss?)://[^/]*", re.IGNORECASE)


def health_app(routes: Sequence[HTTPRouteHandler]) -> Litestar:
    return Litestar(routes, openapi_config=None, logging_config=None)


def allow_open_files(sockets: int) -> None:
    """Raise this process's soft limit, which is often 1,024, as far as the hard one allows."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = sockets + 4_096 if hard == resource.RLIM_INFINITY else min(sockets + 4_096, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def path_of(target: str) -> str:
    """A request may name a whole URL, and a proxy that takes a prefix off may leave two slashes."""
    return "/" + _SITE.sub("", target).lstrip("/")


def _with_plain_requests(app: Any) -> Any:
    async def plain(scope: Any, receive: Any, send: Any) -> None:
        # Whatever answers GET answers HEAD. uvicorn's own scope still says HEAD, so it sends no body.
        method = "GET" if scope["method"] == "HEAD" else scope["method"]
        await app({**scope, "method": method, "path": path_of(scope["path"])}, receive, send)

    return plain


class _UvicornServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the command that runs us."""
        yield


@asynccontextmanager
async def serving(
    app: Any, host: str, port: int, proxies: Sequence[str] = (), sockets: Any = None, flag: str = "--port"
) -> AsyncIterator[str]:
    """Gives the URL. Port 0 takes any free one. Only `proxies` are believed about a client's address.

    `sockets` makes the protocol for a connection that asks for a WebSocket.
    """
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise RunebusError(f"can't listen on {host} port {port}: {error}. See {flag}") from None
    config = uvicorn.Config(
        _with_plain_requests(app),
        interface="asgi3",
        http=connection.HttpConnection,
        timeout_keep_alive=connection.KEEP_ALIVE_SECONDS,
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=list(proxies),
        timeout_graceful_shutdown=LINGER_SECONDS,
        ws=sockets or "none",
    )
    server = _UvicornServer(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        await task
