"""The accounts in the store. Each change is one script, so that no race leaves half an account."""

import secrets
from typing import Any, cast

from redis.asyncio import Redis

from runebus.bus.partitions import partition_count
from runebus.gateway.accounts.names import name_key, tidy_name
from runebus.gateway.accounts.passwords import Passwords
from runebus.gateway.clock import now_ms
from runebus.gateway.denial import Denied
from runebus_contracts import gateway_keys as keys
from runebus_contracts.gateway import GatewayCode, Role
from runebus_contracts.gateway_http import MAX_EXTERNAL_ID_CHARS, Account

CHANGES_KEPT = 10_000

# KEYS: account, names, external ids. ARGV: actor, mode, name key, external id, then fields and values.
_WRITE = """#!lua
local actor, mode, name, external = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
if mode ~= 'create' and redis.call('EXISTS', KEYS[1]) == 0 then return 'not_found' end
if mode == 'upgrade' and redis.call('HEXISTS', KEYS[1], 'name') == 1 then return 'not_a_guest' end
if external ~= '' and redis.call('HEXISTS', KEYS[3], external) == 1 then return 'minted' end
if name ~= '' then
  if (redis.call('HGET', KEYS[2], name) or actor) ~= actor then return 'name_taken' end
  local old = redis.call('HGET', KEYS[1], 'name_key')
  if old then redis.call('HDEL', KEYS[2], old) end
  redis.call('HSET', KEYS[2], name, actor)
  redis.call('HSET', KEYS[1], 'name_key', name)
end
if external ~= '' then
  redis.call('HSET', KEYS[3], external, actor)
  redis.call('HSET', KEYS[1], 'external_id', external)
end
redis.call('HSET', KEYS[1], unpack(ARGV, 5))
return ''
"""
# KEYS: account, names, external ids, logins.
_ERASE = """#!lua flags=allow-oom
local name, external = unpack(redis.call('HMGET', KEYS[1], 'name_key', 'external_id'))
if name then redis.call('HDEL', KEYS[2], name) end
if external then redis.call('HDEL', KEYS[3], external) end
redis.call('DEL', KEYS[1], KEYS[4])
"""
_FAULTS: dict[str, str] = {
    GatewayCode.NOT_FOUND: "there is no such player",
    GatewayCode.NOT_A_GUEST: "this account has a name already",
    GatewayCode.NAME_TAKEN: "somebody has that name",
}


class Directory:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis
        self._passwords = Passwords()

    async def create(
        self, name: str | None = None, password: str | None = None, role: Role = "player"
    ) -> Account:
        """With no name, a guest."""
        actor = await self._new_actor()
        await self._write(actor, "create", name, password, role=role, created_at=now_ms())
        return await self.get(actor)

    async def for_external_id(self, external_id: str, name: str | None = None) -> Account:
        """The account of a player whom a studio's own login knows. It is made if need be."""
        if not 1 <= len(external_id) <= MAX_EXTERNAL_ID_CHARS or not external_id.isprintable():
            raise Denied(
                GatewayCode.BAD_REQUEST,
                f"an external id has 1 to {MAX_EXTERNAL_ID_CHARS} printable characters",
            )
        actor = await self._new_actor()
        await self._write(actor, "create", name, None, external_id, role="player", created_at=now_ms())
        account = await self.get((await self._redis.hget(keys.EXTERNAL_IDS, external_id) or b"").decode())
        if name is None or tidy_name(name) == account.name:
            return account
        await self._write(account.actor, "change", name)
        return await self.get(account.actor)

    async def upgrade(self, actor: str, name: str, password: str) -> Account:
        await self._write(actor, "upgrade", name, password)
        return await self.get(actor)

    async def get(self, actor: str) -> Account:
        account = read_account(actor, await self._redis.hgetall(keys.account(actor)))
        if account is None:
            raise Denied(GatewayCode.NOT_FOUND, f"there is no player {actor[:128]}")
        return account

    async def find(self, player: str) -> Account:
        """By actor or by name."""
        return await self.get(await self.actor_named(player) or player.encode(errors="replace").decode())

    async def names(self, actors: list[str]) -> dict[str, str | None]:
        pipeline = self._redis.pipeline(transaction=False)
        for actor in actors:
            pipeline.hget(keys.account(actor), "name")
        found = await pipeline.execute()
        return {actor: name and name.decode() for actor, name in zip(actors, found, strict=True)}

    async def check_password(self, name: str, password: str) -> Account:
        actor = await self.actor_named(name)
        stored = actor and await self._redis.hget(keys.account(actor), "password")
        if not await self._passwords.matches(stored.decode() if stored else None, password) or not actor:
            raise Denied(GatewayCode.BAD_LOGIN, "the name or the password is wrong")
        return await self.get(actor)

    async def set_password(self, actor: str, password: str) -> None:
        """Whoever knew the old one is logged out."""
        await self._write(actor, "change", None, password)
        await self.end_logins(actor)

    async def end_logins(self, actor: str) -> None:
        await self._redis.delete(keys.logins(actor))
        await self.announce(actor)

    async def set_role(self, actor: str, role: Role) -> None:
        await self._write(actor, "change", role=role)
        await self.announce(actor)

    async def set_suspended(self, actor: str, suspended: bool) -> None:
        await self._write(actor, "change", suspended=int(suspended))
        await self.announce(actor)

    async def erase(self, actor: str) -> None:
        """The log knows only the actor, which is random, so replays and the books stay whole."""
        await self._redis.eval(
            _ERASE, 4, keys.account(actor), keys.NAMES, keys.EXTERNAL_IDS, keys.logins(actor)
        )
        await self.announce(actor)

    async def announce(self, actor: str) -> None:
        """Have every gateway check this player's open sockets again."""
        await self._redis.xadd(keys.CHANGES, {"actor": actor}, maxlen=CHANGES_KEPT)

    async def _new_actor(self) -> str:
        return f"player.{secrets.randbelow(await partition_count(self._redis))}.{secrets.token_hex(8)}"

    async def actor_named(self, name: str) -> str | None:
        actor: bytes | None = await self._redis.hget(keys.NAMES, name_key(name))
        return None if actor is None else actor.decode()

    async def _write(
        self,
        actor: str,
        mode: str,
        name: str | None = None,
        password: str | None = None,
        external_id: str = "",
        **fields: str | int,
    ) -> None:
        if name is not None:
            fields["name"] = name = tidy_name(name)
        if password is not None:
            fields["password"] = await self._passwords.hash(password)
        arguments = [actor, mode, name_key(name or ""), external_id, *sum(fields.items(), ())]
        answer = await self._redis.eval(
            _WRITE, 3, keys.account(actor), keys.NAMES, keys.EXTERNAL_IDS, *arguments
        )
        if (code := answer.decode()) in _FAULTS:
            raise Denied(code, _FAULTS[code])


def read_account(actor: str, fields: dict[bytes, bytes]) -> Account | None:
    if not fields:
        return None
    name = fields.get(b"name")
    return Account(
        actor=actor,
        name=None if name is None else name.decode(),
        role=cast(Role, fields[b"role"].decode()),
        guest=name is None and b"external_id" not in fields,
        suspended=fields.get(b"suspended") == b"1",
        created_at=int(fields[b"created_at"]),
    )
