"""Where a process listens, and whom it believes."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from dataclasses import dataclass

from runebus.errors import RunebusError


@dataclass(frozen=True, kw_only=True)
class HttpSettings:
    """docs/clients/gateway.md explains each. A port that is None isn't opened."""

    host: str
    port: int | None
    metrics_port: int | None
    proxies: tuple[str, ...]

    def __post_init__(self) -> None:
        for flag, port in (("--port", self.port), ("--metrics-port", self.metrics_port)):
            if port is not None and not 0 <= port <= 65_535:
                raise RunebusError(f"{flag} must be from 0 to 65,535, not {port}")
        if self.port and self.port == self.metrics_port:
            raise RunebusError(f"--metrics-port must differ from --port, which is {self.port} too")
        try:
            # An empty one would mean every address.
            socket.getaddrinfo(self.host or None, None)
        except (OSError, ValueError):
            raise RunebusError(
                f"--host takes an address or a name of this machine, as in 0.0.0.0, not {self.host!r}"
            ) from None


def listed(values: Iterable[str]) -> list[str]:
    """A flag may be repeated, and it or its variable may hold several, with commas or spaces between."""
    return [item for value in values for item in re.findall(r"[^\s,]+", value)]


def proxy_network(text: str) -> str:
    """uvicorn would take what it can't read for a name that no peer has."""
    try:
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        raise RunebusError(
            f"--trusted-proxy takes an address or a network, as in 10.0.0.7 or 10.0.0.0/8, not {text!r}"
        ) from None
