"""An OpenID Connect provider's signing keys, which it replaces from time to time.

PyJWT's own `PyJWKClient` blocks while it fetches, and doesn't do discovery.
"""

import asyncio
import math
import ssl
from time import monotonic
from typing import Any, TypeVar

import httpx
import jwt
import msgspec
import structlog

from runebus.gateway.accounts.issuers import DISCOVERY_PATH, is_safe_url
from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode

T = TypeVar("T")

# With a shared secret, or with none, whoever can read the published keys could sign.
ALGORITHMS = frozenset(
    {"EdDSA", *(f"{sort}{bits}" for sort in ("RS", "PS", "ES") for bits in (256, 384, 512))}
)
# How long a key that the provider has withdrawn may still work, and how long if the provider is away.
FRESH_SECONDS = 10 * 60
STALE_SECONDS = 24 * 60 * 60
# The least time between two fetches, whatever tokens come, and between two that only renew known keys.
REFETCH_SECONDS = 5.0
RENEW_SECONDS = 60.0
FETCH_SECONDS = 5.0
MAX_DOCUMENT_BYTES = 256 * 1024

log = structlog.get_logger()


class _Discovery(msgspec.Struct):
    issuer: str
    jwks_uri: str


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


class ProviderKeys:
    def __init__(self, issuer: str) -> None:
        self._issuer = issuer
        self._keys: list[jwt.PyJWK] = []
        # When the last fetch began, and the last that worked.
        self._tried_at = self._fetched_at = -math.inf
        self._fetching = asyncio.Lock()
        self._trusted: ssl.SSLContext | None = None

    async def find(self, key_id: str | None) -> jwt.PyJWK | None:
        """None only if a fetch that began after this call lacks the key, so a new key is never refused."""
        asked = monotonic()
        if key := self._known(key_id, FRESH_SECONDS):
            return key
        if key := self._known(key_id, STALE_SECONDS):
            if self._fetched_at < self._tried_at > asked - RENEW_SECONDS and not self._fetching.locked():
                return key
            # It may share a fetch that is under way.
            asked -= FETCH_SECONDS * self._fetching.locked()
        async with self._fetching:
            if self._tried_at < asked and not self._known(key_id, FRESH_SECONDS):
                await asyncio.sleep(max(self._tried_at + REFETCH_SECONDS - monotonic(), 0))
                await self._refresh()
            key = self._known(key_id, STALE_SECONDS)
            if key is None and self._fetched_at < self._tried_at:
                cause = "the sign-in provider doesn't answer; try again shortly"
                raise Denied(GatewayCode.BUSY, cause, REFETCH_SECONDS)
            return key

    def _known(self, key_id: str | None, max_age: float) -> jwt.PyJWK | None:
        if monotonic() - self._fetched_at > max_age:
            return None
        # A provider that has only one key needn't name it.
        found = [key for key in self._keys if key_id in (None, key.key_id)]
        return found[0] if found and (key_id is not None or len(found) == 1) else None

    async def _refresh(self) -> None:
        self._tried_at = began = monotonic()
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                self._keys = await self._fetch()
        except (httpx.HTTPError, httpx.InvalidURL, jwt.PyJWTError, ValueError, TimeoutError) as error:
            log.warning("can't get a provider's keys", issuer=self._issuer, cause=repr(error)[:300])
        else:
            self._fetched_at = began

    async def _fetch(self) -> list[jwt.PyJWK]:
        # Reading the authorities' certificates and parsing keys would each hold up moves.
        self._trusted = self._trusted or await asyncio.to_thread(httpx.create_ssl_context)
        async with await asyncio.to_thread(httpx.AsyncClient, verify=self._trusted) as http:
            discovery = await _read(http, self._issuer + DISCOVERY_PATH, _Discovery)
            if discovery.issuer.rstrip("/") != self._issuer:
                raise ValueError(f"it calls itself {discovery.issuer}; give that to --oidc")
            if not is_safe_url(discovery.jwks_uri, allow_loopback=self._issuer.startswith("http:")):
                raise ValueError("its jwks_uri isn't an https:// address")
            published = await _read(http, discovery.jwks_uri, _KeySet)
        keys = await asyncio.to_thread(jwt.PyJWKSet, published.keys)
        return [
            key for key in keys if key.algorithm_name in ALGORITHMS and key.public_key_use in (None, "sig")
        ]


async def _read(http: httpx.AsyncClient, url: str, shape: type[T]) -> T:
    body = bytearray()
    async with http.stream("GET", url) as response:
        async for chunk in response.raise_for_status().aiter_bytes():
            body += chunk
            if len(body) > MAX_DOCUMENT_BYTES:
                raise ValueError(f"{url} has over {MAX_DOCUMENT_BYTES:,} bytes")
    return msgspec.json.decode(body, type=shape)
