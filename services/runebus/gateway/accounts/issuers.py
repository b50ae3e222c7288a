"""Reads `--oidc ISSUER=CLIENT_ID`. It is apart from the checking of tokens, which is slow to import."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from runebus.errors import RunebusError

DISCOVERY_PATH = "/.well-known/openid-configuration"
MAX_PROVIDERS = 16


def client_ids_by_issuer(settings: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """A setting may hold several pairs, with commas between them, and several client ids after one issuer."""
    found: dict[str, tuple[str, ...]] = {}
    for setting in settings:
        issuer = ""
        for part in filter(None, map(str.strip, setting.split(","))):
            client_id = part
            if "://" in part.partition("=")[0] and ("=" in part or not issuer):
                issuer, _, client_id = map(str.strip, part.partition("="))
                issuer = _issuer(issuer)
            if not issuer or not client_id or len(client_id.split()) > 1:
                raise RunebusError(
                    f"--oidc takes an issuer and your client id there, as in https://id.example.com=my-game, "
                    f"not {part[:200]!r}"
                )
            found[issuer] = tuple(dict.fromkeys((*found.get(issuer, ()), client_id)))
    if len(found) > MAX_PROVIDERS:
        raise RunebusError(f"--oidc takes at most {MAX_PROVIDERS} issuers")
    return found


def is_safe_url(url: str, *, allow_loopback: bool = True) -> bool:
    """Whoever could change an answer on its way could sign in as anyone."""
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.username or parts.port == 0:
            return False
        if parts.scheme != "http" or not allow_loopback:
            return parts.scheme == "https"
        return parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return False


def _issuer(text: str) -> str:
    """One spelling, since players' links are stored under it."""
    if not is_safe_url(text) or "?" in text or "#" in text:
        raise RunebusError(f"an issuer is an https:// address with no query, not {text[:200]!r}")
    parts = urlsplit(text)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix(DISCOVERY_PATH)}"
