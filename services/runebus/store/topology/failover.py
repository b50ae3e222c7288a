"""Moves connections off a server that is no longer the primary, although its address still is."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from redis.asyncio.connection import AbstractConnection
from redis.exceptions import ConnectionError, ReadOnlyError, ResponseError

# Besides READONLY itself: a blocked read, a stale replica, a transaction, a script, and WAIT.
_SIGNS = (
    "instance state changed",
    "Link with MASTER is down",
    "because of: READONLY",
    "on readonly replica",
    "with replica instances",
)


class NotPrimary(ConnectionError):
    def __init__(self) -> None:
        super().__init__("the server is a read-only replica; waiting for its address to lead to the primary")


@dataclass
class _Endpoint:
    """Shared by all of this process's pools, since one that only reads would never be refused."""

    generation: int = 0


@cache
def _endpoint(*address: object) -> _Endpoint:
    return _Endpoint()


@cache
def following_failovers(plain: type[AbstractConnection]) -> type[AbstractConnection]:
    class FailoverAwareConnection(plain):  # type: ignore[misc, valid-type]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self._endpoint = _endpoint(*map(options.get, ("host", "port", "path")))
            self._generation = self._endpoint.generation

        def reconnect_all(self) -> None:
            """Each connection to this address is made anew before its pool next lends it."""
            self._endpoint.generation += 1

        async def connect(self) -> None:
            """A pool calls this whenever it lends the connection, so never inside a transaction."""
            if self._generation != self._endpoint.generation:
                self._generation = self._endpoint.generation
                await self.disconnect(nowait=True)
            await super().connect()

        async def read_response(self, *args: Any, **options: Any) -> Any:
            try:
                return await super().read_response(*args, **options)
            except ResponseError as error:
                # A server repeats the arguments of a command that it lacks, even those of a login.
                error.args = (str(error).partition(", with args beginning with")[0],)
                if not (isinstance(error, ReadOnlyError) or any(sign in str(error) for sign in _SIGNS)):
                    raise
                self.reconnect_all()
                await self.disconnect(nowait=True)
                raise NotPrimary from None

    return FailoverAwareConnection
