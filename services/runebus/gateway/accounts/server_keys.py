"""Keys for a studio's own servers. A key opens only the routes that ask for one of its scopes."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace
from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus.gateway.denial import Denied
from runebus.gateway.viewer import Viewer
from runebus_contracts import gateway_keys as keys
from runebus_contracts.gateway import GatewayCode
from runebus_domain.kernel import names

# It tells a key from a token, and lets a scanner find one that was left in a repository.
PREFIX = "rbk_"
MAX_KEYS = 200
MAX_NAME_CHARS = 64
# One server speaks for many players.
REQUEST_COST = 1 / 20

_KEY = re.compile(rf"{PREFIX}([0-9a-f]{{12}})_[0-9a-f]{{64}}")
# Locking a server out must work on a full store too.
_REVOKE = "#!lua flags=allow-oom\nreturn redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])"


class ServerKey(msgspec.Struct, frozen=True):
    """All that is known of a key but its secret. Times are in ms since 1970."""

    id: str
    name: str
    scopes: tuple[str, ...]
    created_at: int
    created_by: str
    revoked_at: int | None = None
    revoked_by: str | None = None


class _Stored(msgspec.Struct, frozen=True):
    key: ServerKey
    # The secret has 256 random bits, so a slow hash would add nothing.
    digest: str


_DECODER = msgspec.json.Decoder(_Stored)


class ServerKeys:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis

    async def create(self, name: str, scopes: Iterable[str], by: str, now: int) -> tuple[ServerKey, str]:
        """The key, and its secret, which can't be had again."""
        name = names.tidy(name)
        if not 1 <= len(name) <= MAX_NAME_CHARS:
            raise RunebusError(f"a key's name has 1 to {MAX_NAME_CHARS} characters")
        if fault := names.fault(name):
            raise RunebusError(f"a key's name {fault}")
        if sum(each.revoked_at is None for each in await self.all()) >= MAX_KEYS:
            raise RunebusError(f"there are {MAX_KEYS} keys already; revoke one first")
        token = secrets.token_hex(6)
        key = ServerKey(_id(token), name, tuple(sorted(set(scopes))), now, by)
        secret = f"{PREFIX}{token}_{secrets.token_hex(32)}"
        await self._redis.hset(keys.SERVER_KEYS, key.id, msgspec.json.encode(_Stored(key, _digest(secret))))
        return key, secret

    async def all(self) -> list[ServerKey]:
        """The oldest first, with those that are revoked."""
        found = [_DECODER.decode(each).key for each in await self._redis.hvals(keys.SERVER_KEYS)]
        return sorted(found, key=lambda key: (key.created_at, key.id))

    async def find(self, wanted: str) -> ServerKey:
        """By its id, its name or its secret. Of several with one name, the one that isn't revoked."""
        wanted = names.tidy(wanted)
        if parts := _KEY.fullmatch(wanted):
            wanted = _id(parts[1])
        every = await self.all()
        found = [key for key in every if key.id == wanted.removeprefix("operator.")]
        found = found or [key for key in every if names.folded(key.name) == names.folded(wanted)]
        if len(live := [key for key in found if key.revoked_at is None]) > 1:
            raise RunebusError(
                f"{len(live)} keys have that name; give an id: {', '.join(k.id for k in live)}"
            )
        if not found:
            raise RunebusError("no key has that id or name; `runebus key list` shows them")
        return (live or found)[-1]

    async def revoke(self, key: ServerKey, by: str, now: int) -> ServerKey:
        if key.revoked_at is None:
            key = replace(key, revoked_at=now, revoked_by=by)
            await self._redis.eval(
                _REVOKE, 1, keys.SERVER_KEYS, key.id, msgspec.json.encode(_Stored(key, ""))
            )
        return key

    async def viewer(self, secret: str) -> Viewer:
        """Nothing is kept between requests, so that a revocation holds at once on every gateway."""
        parts = _KEY.fullmatch(secret)
        raw = parts and await self._redis.hget(keys.SERVER_KEYS, _id(parts[1]))
        if not raw or not hmac.compare_digest((stored := _DECODER.decode(raw)).digest, _digest(secret)):
            raise Denied(GatewayCode.UNAUTHENTICATED, "the key is not valid here, or has been revoked")
        return Viewer(f"server.0.{stored.key.id}", "operator", "", 0, frozenset(stored.key.scopes))


def _id(token: str) -> str:
    return f"key-{token}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
