"""Reads a store's URL. docs/operators/scaling.md has the forms."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from redis.asyncio import Redis
from redis.asyncio.connection import parse_url

from runebus.store.topology.fast_paths import with_fast_paths
from runebus.store.topology.url import UNCLEAR, split_url

# Each subscriber and each follower blocks on a connection of its own, so redis-py's 100 is too few.
MAX_CONNECTIONS = 10_000
CONNECT_SECONDS = 3
MAX_REPLICAS = 16


class Layout(Enum):
    SERVER = ""
    CLUSTER = "+cluster"
    SENTINEL = "+sentinel"


_SCHEMES = {
    "unix": Layout.SERVER,
    **{scheme + layout.value: layout for layout in Layout for scheme in ("redis", "rediss")},
}


@dataclass(frozen=True, repr=False)
class Address:
    """`hosts` are a cluster's seeds or the sentinels, and `group` is the sentinels' name for the primary."""

    layout: Layout
    hosts: list[tuple[str, int]]
    group: str
    # None unless the URL gives a number.
    replicas: int | None
    sentinel_login: dict[str, str]
    # A server's own URL, on either side of its host and port.
    _before: str
    _after: str

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raises `ValueError`, whose text holds no password."""
        if (layout := _SCHEMES.get(url.strip().partition("://")[0].lower())) is None or "://" not in url:
            raise ValueError(f"it must begin with one of {', '.join(f'{name}://' for name in _SCHEMES)}")
        scheme, user, place, query = split_url(url)
        options = dict(parse_qsl(query, keep_blank_values=True))
        # What looks like an option may then be the rest of a password.
        may_be_secret = "@" in query or "password=" in query
        replicas = options.pop("replicas", None)
        if replicas is not None and replicas not in map(str, range(MAX_REPLICAS + 1)):
            raise ValueError(f"replicas must be from 0 to {MAX_REPLICAS}")
        if repeating := [name for name in options if name.startswith("retry")]:
            named = "a retry option" if may_be_secret else repeating[0][:30]
            raise ValueError(f"with {named}, a client could write twice")
        hosts, group, login = [], "", {}
        names, _, path = place.partition("/")
        if layout is Layout.SERVER and "," in names:
            raise ValueError("several hosts need redis+cluster:// or redis+sentinel://")
        if layout is not Layout.SERVER:
            port = 26379 if layout is Layout.SENTINEL else 6379
            hosts, place = [_host(name, port) for name in names.split(",")], ""
        if layout is Layout.CLUSTER and (path not in ("", "0") or options.pop("db", "0") != "0"):
            raise ValueError("a cluster has only database 0")
        if layout is Layout.SENTINEL:
            group, _, database = path.partition("/")
            if not group:
                raise ValueError(f"it must name the primary, as in {scheme}://host:26379/mymaster")
            options |= {"db": database} if database else {}
            fields = [name for name in ("username", "password") if f"sentinel_{name}" in options]
            login = {name: options.pop(f"sentinel_{name}") for name in fields}
        before = f"{scheme.removesuffix(layout.value)}://{user}{place}"
        after = f"?{urlencode(options)}".rstrip("?")
        address = cls(layout, hosts, group, None if replicas is None else int(replicas), login, before, after)
        try:
            address.client().connection_pool.make_connection()  # type: ignore[no-untyped-call]
        except (TypeError, ValueError) as error:
            if may_be_secret:
                raise ValueError(f"it has an unknown option, or a bad value or port; {UNCLEAR}") from None
            if isinstance(error, ValueError):
                raise
            raise ValueError(f"it has an unknown option: {str(error).rpartition(' ')[2]}") from None
        return address

    def server_url(self, name: str = "") -> str:
        """The plain URL of the server at `host:port`, or of the first one given."""
        return self._before + (name or (name_of(*self.hosts[0]) if self.hosts else "")) + self._after

    def client(self, name: str = "") -> Redis:
        """`from_url` doesn't repeat a command whose answer was lost, as `Redis(host=...)` does."""
        limits: dict[str, Any] = {
            "max_connections": MAX_CONNECTIONS,
            "socket_connect_timeout": CONNECT_SECONDS,
        }
        return with_fast_paths(Redis.from_url(self.server_url(name), **limits))

    def options(self) -> dict[str, Any]:
        """For a connection to any of the servers: the login, the database and TLS."""
        options: dict[str, Any] = {"socket_connect_timeout": CONNECT_SECONDS, **parse_url(self.server_url())}
        del options["host"], options["port"]
        return options | ({"ssl": True} if options.pop("connection_class", None) else {})

    def sentinel_options(self) -> dict[str, Any]:
        shared = {name: value for name, value in self.options().items() if name.startswith(("ssl", "socket"))}
        return shared | self.sentinel_login


def name_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def with_replicas(url: str, replicas: int) -> str:
    try:
        scheme, login, place, query = split_url(url)
    except ValueError:
        # Whoever connects to it says what is wrong.
        return url
    return f"{scheme}://{login}{place}?{query}{'&' if query else ''}replicas={replicas}"


def _host(name: str, default_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{name}")
        if parts.hostname:
            return parts.hostname, parts.port or default_port
    except ValueError:
        pass
    raise ValueError("its hosts must be as in a:6379,b:6379")
