"""A login is one device's stay. Its refresh token gets short-lived tokens, and ending it revokes them all."""

import hashlib
import hmac
import math
import re
import secrets
import time
from functools import lru_cache
from typing import Any, Self

import jwt
from redis.asyncio import Redis

from runebus.gateway.accounts.directory import Directory, read_account
from runebus.gateway.accounts.old_logins import DIGEST_CHARS, LUA
from runebus.gateway.accounts.suspensions import until_words
from runebus.gateway.denial import Denied
from runebus.gateway.settings import ALGORITHM, GatewaySettings
from runebus.gateway.viewer import Viewer
from runebus_contracts import gateway_keys as keys
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import Account, Login

MAX_LOGINS = 20
# A page makes several requests at once, and its token's signature is checked for the first.
TOKENS_KEPT = 4_096
AUDIENCE = "runebus"

_REFRESH_TOKEN = re.compile(r"(player\.[0-9]{1,4}\.[a-z0-9_-]{1,64})~([0-9a-f]{16})~[\w-]{43}", re.ASCII)

# Each login is `<expiry> <digest of its refresh token>`. Past the limit, the one that expires first goes.
# KEYS: account, its logins of 0.1.0. ARGV: login, value, whether it is new, the limit.
_KEEP = f"""#!lua{LUA}
local account, old_logins, field = KEYS[1], KEYS[2], '{keys.LOGIN}' .. ARGV[1]
if redis.call('EXISTS', account) == 0 then return 0 end
move_logins(account, old_logins)
if ARGV[3] == '0' and redis.call('HEXISTS', account, field) == 0 then return 0 end
if ARGV[3] == '1' then
  local all, count, oldest, soonest = redis.call('HGETALL', account), 0, nil, math.huge
  for i = 1, #all, 2 do
    if string.find(all[i], '^{keys.LOGIN}') then
      local expiry = tonumber(string.match(all[i + 1], '%d+'))
      if expiry < soonest then oldest, soonest = all[i], expiry end
      count = count + 1
    end
  end
  if count >= tonumber(ARGV[4]) then redis.call('HDEL', account, oldest) end
end
redis.call('HSET', account, field, ARGV[2])
return 1
"""
# Even in a full store, or `up` couldn't start the archiver that would empty it.
_SECRET = """#!lua flags=allow-oom
redis.call('SET', KEYS[1], ARGV[1], 'NX')
return redis.call('GET', KEYS[1])
"""


class Logins:
    def __init__(self, redis: Redis, secret: bytes, settings: GatewaySettings) -> None:
        self.directory = Directory(redis)
        self._redis: Any = redis
        self._secret = secret
        self._settings = settings
        self._verified = lru_cache(TOKENS_KEPT)(self._verify)

    @classmethod
    async def open(cls, redis: Redis, settings: GatewaySettings) -> Self:
        """Without a secret in the settings, the first to come makes one, and the store keeps it for all."""
        if settings.secret is not None:
            return cls(redis, settings.secret.encode(errors="surrogateescape"), settings)
        client: Any = redis
        return cls(redis, await client.eval(_SECRET, 1, keys.SECRET, secrets.token_hex(32)), settings)

    async def begin(self, account: Account, token_seconds: int | None = None) -> Login:
        login = secrets.token_hex(8)
        refresh_token = f"{account.actor}~{login}~{secrets.token_urlsafe(32)}"
        return await self._issue(_in_good_standing(account), login, refresh_token, True, token_seconds)

    async def refresh(self, refresh_token: str) -> Login:
        """The refresh token stays the same, so that a lost answer or a second tab can't lock a guest out."""
        if not (parts := _REFRESH_TOKEN.fullmatch(refresh_token)):
            raise _ended()
        account = await self._account(parts[1], parts[2], _digest(refresh_token))
        return await self._issue(account, parts[2], refresh_token, False, None)

    def claims(self, token: str) -> tuple[str, str, int]:
        """The actor, the login and the expiry that a token was signed for. It may since have been revoked."""
        claims = self._verified(token)
        if claims[2] <= time.time():
            raise expired()
        return claims

    def _verify(self, token: str) -> tuple[str, str, int]:
        try:
            claims = jwt.decode(
                token.encode(errors="replace"),
                self._secret,
                [ALGORITHM],
                {"require": ["sub", "sid", "exp"]},
                audience=AUDIENCE,
            )
        except jwt.ExpiredSignatureError:
            raise expired() from None
        except (jwt.InvalidTokenError, RecursionError):
            raise Denied(GatewayCode.UNAUTHENTICATED, "the token is not valid here") from None
        return claims["sub"], claims["sid"], claims["exp"]

    async def viewer(self, actor: str, login: str, expires: int) -> Viewer:
        """The role comes from the store and not from the token, so that a change holds at once."""
        return Viewer(actor, (await self._account(actor, login)).role, login, expires)

    async def end(self, actor: str, login: str) -> None:
        await self.directory.end_logins(actor, login)

    async def _account(self, actor: str, login: str, digest: str | None = None) -> Account:
        field, old = f"{keys.LOGIN}{login}".encode(), None
        if field not in (fields := await self.directory.fields(actor)):
            # In this order, since a login of 0.1.0 may move into its account between the two.
            old = await self._redis.hget(keys.logins(actor), login)
            fields = await self.directory.fields(actor)
        account, stored = read_account(actor, fields), fields.get(field, old)
        if account is None or stored is None:
            raise _ended()
        expiry, _, stored_digest = stored.decode().partition(" ")
        stored_digest = stored_digest[:DIGEST_CHARS]
        if int(expiry) < time.time() or not hmac.compare_digest(digest or stored_digest, stored_digest):
            raise _ended()
        return _in_good_standing(account)

    async def _issue(
        self, account: Account, login: str, refresh_token: str, is_new: bool, seconds: int | None
    ) -> Login:
        actor, now = account.actor, math.ceil(time.time())
        seconds = seconds or self._settings.token_seconds
        value = f"{now + max(self._settings.login_days * 86_400, seconds)} {_digest(refresh_token)}"
        names = (keys.account(actor), keys.logins(actor))
        if not await self._redis.eval(_KEEP, 2, *names, login, value, int(is_new), MAX_LOGINS):
            raise _ended()
        claims = {"sub": actor, "sid": login, "aud": AUDIENCE, "exp": now + seconds}
        return Login(account, jwt.encode(claims, self._secret, ALGORITHM), seconds, refresh_token)


def expired() -> Denied:
    return Denied(GatewayCode.TOKEN_EXPIRED, "the token has expired; refresh it")


def _ended() -> Denied:
    return Denied(GatewayCode.UNAUTHENTICATED, "this login has ended; log in again")


def _in_good_standing(account: Account) -> Account:
    if account.suspended:
        until = account.suspended_until
        raise Denied(
            GatewayCode.SUSPENDED, f"this account is suspended{f' {until_words(until)}' if until else ''}"
        )
    return account


def _digest(refresh_token: str) -> str:
    return hashlib.sha256(refresh_token.encode()).hexdigest()[:DIGEST_CHARS]
