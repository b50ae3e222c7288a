"""Which web pages may use the gateway. Programs send no origin, and need only their token."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_allowed(origin: str | None, host: str, listening_on: str, listed: Collection[str]) -> bool:
    """A listed origin, or the gateway's own. `host` is the request's Host header."""
    if origin is None or origin in listed:
        return True
    try:
        page = urlsplit(origin)
    except ValueError:
        return False
    # Any site can point a name of its own at 127.0.0.1, and so pass for a private gateway's own page.
    is_rebound = is_loopback(listening_on) and not is_loopback(page.hostname or "")
    return page.scheme in ("http", "https") and page.netloc == host and not is_rebound
