"""The webhooks that operators have added. They hold secrets, so they are kept in a key and in no stream."""

import base64
import secrets
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from runebus.extension import RunebusError, Store

MAX_WEBHOOKS = 20

# All of the service's keys are in one slot, so that a script can change them together.
PREFIX = "rb:{webhooks}:"
ENDPOINTS = PREFIX + "endpoints"

# ARGV: the id, the webhook, the most that there may be. Returns what is stored under the id.
_ADD = """#!lua
if redis.call('HLEN', KEYS[1]) < tonumber(ARGV[3]) then redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) end
return redis.call('HGET', KEYS[1], ARGV[1])
"""
_REPLACE = """#!lua
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then redis.call('HSET', KEYS[1], ARGV[1], ARGV[2]) end
"""


class Rotation(Struct, frozen=True):
    """The secret before the present one signs too, `until` then. `cause` is the action's."""

    cause: str
    old_secret: str
    until: int


class Endpoint(Struct, frozen=True):
    """It gets what happens from `since` on. `salt` keeps its messages' ids from giving a secret id away."""

    id: str
    url: str
    events: tuple[str, ...]
    since: int
    by: str
    secret: str
    salt: str
    rotation: Rotation | None = None

    def secrets_at(self, now: int) -> list[str]:
        is_rotating = self.rotation is not None and now < self.rotation.until
        return [self.secret, *([self.rotation.old_secret] if self.rotation and is_rotating else [])]


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def host_of(url: str) -> str:
    """What logs and support may see of a URL, whose path or query can hold a token."""
    return urlsplit(url).netloc


@lru_cache(2 * MAX_WEBHOOKS)
def _decode(stored: bytes) -> Endpoint:
    return msgspec.json.decode(stored, type=Endpoint)


async def all_endpoints(store: Store) -> list[Endpoint]:
    """The oldest first."""
    stored: Any = await store.redis.hgetall(ENDPOINTS)
    return sorted(map(_decode, stored.values()), key=lambda each: (each.since, each.id))


async def find_endpoint(store: Store, id: str) -> Endpoint | None:
    stored: Any = await store.redis.hget(ENDPOINTS, id)
    return None if stored is None else _decode(stored)


async def require_endpoint(store: Store, id: str) -> Endpoint:
    if (endpoint := await find_endpoint(store, id)) is None:
        raise RunebusError(f"there is no webhook {id!r}; `runebus webhooks list` has their ids")
    return endpoint


async def add_endpoint(store: Store, endpoint: Endpoint) -> Endpoint:
    """If its id is in use, the one that has it stays, and is returned."""
    client: Any = store.redis
    stored = await client.eval(_ADD, 1, ENDPOINTS, endpoint.id, msgspec.json.encode(endpoint), MAX_WEBHOOKS)
    if stored is None:
        raise too_many()
    return _decode(stored)


async def replace_endpoint(store: Store, endpoint: Endpoint) -> None:
    client: Any = store.redis
    await client.eval(_REPLACE, 1, ENDPOINTS, endpoint.id, msgspec.json.encode(endpoint))


def too_many() -> RunebusError:
    return RunebusError(f"there may be {MAX_WEBHOOKS} webhooks; remove one first")
