"""Which web pages may use the gateway. Programs send no origin, and need only their token."""

import ipaddress
import re
from collections.abc import Collection
from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def normal_origin(text: str) -> str | None:
    """As a browser would send it, or None if it isn't a site's address with no path."""
    try:
        parts = urlsplit(text)
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if not (parts.scheme and re.fullmatch(r"[a-z0-9.:_-]+", name)) or parts.path.strip("/") or parts.username:
        return None
    site = f"{parts.scheme}://{f'[{name}]' if ':' in name else name}"
    return site if port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f"{site}:{port}"


def is_allowed(origin: str | None, host: str, listening_on: str, listed: Collection[str]) -> bool:
    """A listed origin, or the gateway's own. `host` is the request's Host header."""
    if origin is None or (origin := normal_origin(origin) or "") in listed:
        return True
    page = urlsplit(origin)
    # Any site can point a name of its own at 127.0.0.1, and so pass for a private gateway's own page.
    is_rebound = is_loopback(listening_on) and not is_loopback(page.hostname or "")
    is_own = page.scheme in _DEFAULT_PORTS and origin == normal_origin(f"{page.scheme}://{host}")
    return is_own and not is_rebound
