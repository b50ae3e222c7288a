"""Reads the http and https URLs that people give."""

import re
from urllib.parse import SplitResult, urlsplit

from runebus.errors import RunebusError


def split_http_url(text: str) -> SplitResult | None:
    """Its parts, with the scheme in lower case, if it is one."""
    try:
        parts = urlsplit(text := text.strip())
        is_whole = parts.hostname and parts.port != 0 and text.isprintable() and " " not in parts.netloc
    except ValueError:
        return None
    return parts if is_whole and parts.scheme in ("http", "https") else None


def gateway_url(text: str) -> str:
    """One spelling of a gateway's URL, which may have been copied from a browser's address bar."""
    if "@" in re.split(r"[?#]", text)[0].partition("//")[2].partition("/")[0]:
        raise RunebusError("a gateway's URL has no name or password in it")
    if (parts := split_http_url(text)) is None:
        raise RunebusError(f"a gateway's URL is like http://127.0.0.1:8470, not {text!r}")
    path = parts.path.removesuffix("/index.html").rstrip("/")
    # A page's address always has a fragment. Without one, /console may be a proxy's path for the gateway.
    return f"{parts.scheme}://{parts.netloc}{path.removesuffix('/console') if parts.fragment else path}"


def socket_url(gateway: str, path: str) -> str:
    return "ws" + gateway_url(gateway).removeprefix("http") + path
