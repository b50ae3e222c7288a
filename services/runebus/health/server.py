import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from litestar import Litestar, Response, get

from runebus.errors import RunebusError


def health_app(health: Callable[[], Mapping[str, bool]]) -> Litestar:
    @get("/healthz")
    async def healthz() -> Response[dict[str, bool]]:
        duties = dict(health())
        return Response(duties, status_code=200 if all(duties.values()) else 503)

    return Litestar([healthz], openapi_config=None, logging_config=None)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the command that runs us."""
        yield


@asynccontextmanager
async def serving(app: Litestar, host: str, port: int) -> AsyncIterator[str]:
    """Gives the URL. Port 0 takes any free one."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise RunebusError(f"can't listen on {host} port {port}: {error}") from None
    server = _Server(uvicorn.Config(app, log_config=None, access_log=False))
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        await task
