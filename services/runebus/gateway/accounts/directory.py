"""The accounts in the store. Each change is one script, so that no race leaves half an account."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, cast

from msgspec.structs import asdict
from redis.asyncio import Redis

from runebus.bus.partitions import partition_count
from runebus.gateway.accounts import lookalikes, name_search, scripts
from runebus.gateway.accounts.name_indexes import NameIndexes, forms_of
from runebus.gateway.accounts.names import account_name
from runebus.gateway.accounts.passwords import Passwords
from runebus.gateway.clock import now_ms
from runebus.gateway.denial import Denied
from runebus.store.personal import erase_personal_data
from runebus.store.shared_reads import SharedReads
from runebus_contracts import gateway_keys as keys
from runebus_contracts.accounts import Change
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode, Role
from runebus_contracts.gateway_http import MAX_EXTERNAL_ID_CHARS, Account, LinkCode
from runebus_domain.kernel import names

_FAULTS: dict[str, tuple[str, str]] = {
    "not_found": (GatewayCode.NOT_FOUND, "there is no such player"),
    "not_a_guest": (GatewayCode.NOT_A_GUEST, "this account has a name already"),
    "name_taken": (GatewayCode.NAME_TAKEN, "somebody has that name"),
    "lookalike": (GatewayCode.NAME_TAKEN, "somebody has that name, or one that looks like it"),
    "link_taken": (LinkCode.LINK_TAKEN, "that sign-in belongs to another account; sign in with it instead"),
    "already_linked": (LinkCode.ALREADY_LINKED, "this account has another sign-in at that provider"),
    "last_link": (LinkCode.LAST_LINK, "that is this account's only way in; link another provider first"),
}
# Locking somebody out must work on a full store too.
_EVEN_WHEN_FULL = ("status", "role", "password")
_NAMED: Change = "named"


class Directory:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis
        self._passwords = Passwords()
        self._name_indexes = NameIndexes(redis)
        self._fields = SharedReads(self._read_fields)

    async def create(
        self, name: str | None = None, password: str | None = None, role: Role = "player"
    ) -> Account:
        """With no name, a guest."""
        actor = await self._new_actor()
        await self._write(
            actor, "create", name, password, change=None if name is None else "named", **_new(role)
        )
        return await self.get(actor)

    async def for_external_id(
        self, external_id: str, name: str | None = None, *, only_players: bool = False
    ) -> Account:
        """The account of a player whom a studio's own login knows. It is made if need be."""
        if not 1 <= len(external_id) <= MAX_EXTERNAL_ID_CHARS or not external_id.isprintable():
            raise Denied(
                GatewayCode.BAD_REQUEST,
                f"an external id has 1 to {MAX_EXTERNAL_ID_CHARS} printable characters",
            )
        if (known := await self._redis.hget(keys.EXTERNAL_IDS, external_id)) is None:
            await self._write(
                await self._new_actor(), "create", name, None, external_id, "named", **_new("player")
            )
            known = await self._redis.hget(keys.EXTERNAL_IDS, external_id) or b""
        account = await self.get(known.decode())
        if only_players and account.role != "player":
            cause = f"a key logs in only players, and this account's role is {account.role}"
            raise Denied(Code.FORBIDDEN, cause)
        if name is None or account.name in (name, names.tidy(name)):
            return account
        # A new name that can't be used doesn't keep them out.
        with suppress(Denied):
            await self._write(account.actor, "rename", name)
        return await self.get(account.actor)

    async def linked_to(self, digest: str) -> Account | None:
        """The account of a person at an OpenID Connect provider."""
        actor = await self._redis.hget(keys.LINKS, digest)
        return None if actor is None else await self.get(actor.decode())

    async def create_linked(self, issuer: str, digest: str, name: str | None) -> Account:
        """Two first sign-ins at once get the same account."""
        actor = await self._new_actor()
        try:
            await self._write(actor, "create", name, change="named", link=(issuer, digest), **_new("player"))
        except Denied:
            if (account := await self.linked_to(digest)) is None:
                raise
            return account
        return await self.get(actor)

    async def link(self, actor: str, issuer: str, digest: str, name: str | None) -> Account:
        """`name` is taken only by an account that has none."""
        account = await self.get(actor)
        name = name if account.name is None else None
        mode, change = "link" if name is None else "upgrade", _NAMED if account.guest else None
        await self._write(actor, mode, name, change=change, link=(issuer, digest))
        return await self.get(actor)

    async def links(self, actor: str) -> list[str]:
        """Their issuers."""
        return _issuers(await self.fields(actor))

    async def unlink(self, actor: str, issuer: str) -> None:
        field = (keys.LINK + issuer).encode(errors="replace").decode()
        if fault := _FAULTS.get((await self._run(scripts.UNLINK, actor, field)).decode()):
            raise Denied(*fault)

    async def upgrade(self, actor: str, name: str, password: str) -> Account:
        await self._write(actor, "upgrade", name, password, change="named")
        return await self.get(actor)

    async def get(self, actor: str) -> Account:
        account = read_account(actor, await self.fields(actor))
        if account is None:
            raise Denied(GatewayCode.NOT_FOUND, f"there is no player {actor[:128]}")
        return account

    async def fields(self, actor: str) -> dict[bytes, bytes]:
        """The account as it is stored, with its logins."""
        return (await self._fields.read([actor]))[0]

    async def find(self, player: str) -> Account:
        """By actor or by name."""
        return await self.get(await self.actor_named(player) or player.encode(errors="replace").decode())

    async def search(self, part: str, limit: int) -> tuple[list[Account], bool]:
        """The accounts with this in their names, and whether there may be more."""
        await self._name_indexes.complete()
        actors, has_more = await name_search.search_names(self._redis, part, limit)
        return list(filter(None, map(read_account, actors, await self._fields.read(actors)))), has_more

    async def names(self, actors: list[str], *, suspended: bool = False) -> dict[str, str | None]:
        """Null for a suspended player, unless they are asked for: the name may be the offence."""
        return {
            actor: fields[b"name"].decode()
            if b"name" in fields and (suspended or fields.get(b"suspended") != b"1")
            else None
            for actor, fields in zip(actors, await self._fields.read(actors), strict=True)
        }

    async def check_password(self, name: str, password: str) -> Account:
        actor = await self.owner_of(name)
        stored = actor and await self._redis.hget(keys.account(actor), "password")
        if not await self._passwords.matches(stored.decode() if stored else None, password) or not actor:
            raise Denied(GatewayCode.BAD_LOGIN, "the name or the password is wrong")
        return await self.get(actor)

    async def set_password(self, actor: str, password: str) -> None:
        """Whoever knew the old one is logged out."""
        await self._write(actor, "password", None, password)

    async def end_logins(self, actor: str, *login: str) -> None:
        """All of them, or the one that is given. Every gateway checks the player's sockets again."""
        await self._run(scripts.END_LOGINS, actor, *login)

    async def set_role(self, actor: str, role: Role) -> None:
        await self._write(actor, "role", role=role)

    async def set_suspended(self, actor: str, suspended: bool, until: int | None = None) -> None:
        """`until` is in ms since 1970. Without it, a suspension is for good."""
        change: Change = "suspended" if suspended else "reinstated"
        await self._write(
            actor, "status", change=change, suspended=int(suspended), suspended_until=until or 0
        )

    async def end_due_suspensions(self) -> None:
        for actor in await self._redis.zrangebyscore(keys.SUSPENSIONS, 0, now := now_ms(), 0, 1_000):
            await self._run(scripts.END_SUSPENSION, actor.decode(), now)

    async def check_free(self, actor: str, name: str) -> None:
        """Raises unless `rename` would take the name."""
        await self._write(actor, "check", name)

    async def rename(self, actor: str, name: str) -> None:
        await self._write(actor, "operator_rename", name)

    async def personal_data(self, actor: str) -> dict[str, Any] | None:
        """The account, with all that it holds but its credentials."""
        if (account := read_account(actor, fields := await self.fields(actor))) is None:
            return None
        return asdict(account) | {
            "former_names": fields.get(b"former_names", b"").decode().splitlines(),
            "external_id": fields.get(b"external_id", b"").decode() or None,
            "providers": _issuers(fields),
        }

    async def erase(self, actor: str) -> None:
        """The log knows only the actor, which is random, so replays and the books stay whole.

        The servers' files still hold the account, so the erasure counts as unfinished.
        """
        # First, since the account is how an erasure that was cut short is found again.
        await erase_personal_data(self._redis, actor)
        await self._run(scripts.ERASE, actor, now_ms())

    async def unfinished_erasures(self) -> dict[str, int]:
        """When each actor's began."""
        return {actor.decode(): int(at) for actor, at in (await self._redis.hgetall(keys.ERASING)).items()}

    async def finish_erasures(self, actors: Iterable[str]) -> None:
        await self._redis.hdel(keys.ERASING, *actors)

    async def named_at(self, actor: str) -> int:
        return int(await self._redis.hget(keys.account(actor), "named_at") or 0)

    async def _read_fields(self, actors: list[str]) -> list[dict[bytes, bytes]]:
        pipeline = self._redis.pipeline(transaction=False)
        for actor in actors:
            pipeline.hgetall(keys.account(actor))
        return list(await pipeline.execute())

    async def _new_actor(self) -> str:
        return f"player.{secrets.randbelow(await partition_count(self._redis))}.{secrets.token_hex(8)}"

    async def actor_named(self, name: str) -> str | None:
        """For an operator, who must not get one of several players that show the same name."""
        alike = await self.names(await lookalikes.actors_like(self._redis, name), suspended=True)
        key = names.folded_with_invisibles(name)
        same = [actor for actor, shown in alike.items() if names.folded_with_invisibles(shown or "") == key]
        if len(same) > 1:
            cause = f"{len(same)} players have that name; give an actor: {', '.join(same[:10])}"
            raise Denied(GatewayCode.BAD_REQUEST, cause)
        return same[0] if same else await self.owner_of(name)

    async def owner_of(self, name: str) -> str | None:
        """Who logs in by that name."""
        found = await self._redis.hmget(keys.NAMES, names.folded_with_invisibles(name), names.folded(name))
        return next((actor.decode() for actor in found if actor), None)

    async def _write(
        self,
        actor: str,
        mode: str,
        name: str | None = None,
        password: str | None = None,
        external_id: str = "",
        change: Change | None = None,
        link: tuple[str, str] = ("", ""),
        **fields: str | int,
    ) -> None:
        if link[0]:
            fields[keys.LINK + link[0]] = link[1]
        if name is not None:
            name = account_name(name)
            await self._name_indexes.complete()
            fields |= {"name": name, "named_at": now_ms()}
        if password is not None:
            fields["password"] = await self._passwords.hash(password)
        script = ("#!lua flags=allow-oom" if mode in _EVEN_WHEN_FULL else "#!lua") + scripts.WRITE
        forms = (names.folded(name), *forms_of(name)) if name else ("", "", "")
        answer = await self._run(
            script, actor, mode, *forms, external_id, change or "", *link, *sum(fields.items(), ())
        )
        if fault := _FAULTS.get(answer.decode()):
            raise Denied(*fault)

    async def _run(self, script: str, actor: str, *arguments: str | int) -> Any:
        return await self._redis.eval(script, len(used := scripts.keys_of(actor)), *used, actor, *arguments)


def _new(role: Role) -> dict[str, Any]:
    """`announced` tells it from an account of 0.1.0, whose past has yet to be announced."""
    return {"role": role, "created_at": now_ms(), "announced": 1}


def _issuers(fields: dict[bytes, bytes]) -> list[str]:
    prefix = keys.LINK.encode()
    return sorted(field.removeprefix(prefix).decode() for field in fields if field.startswith(prefix))


def read_account(actor: str, fields: dict[bytes, bytes]) -> Account | None:
    if not fields:
        return None
    name, until = fields.get(b"name"), int(fields.get(b"suspended_until", 0)) or None
    is_suspended = fields.get(b"suspended") == b"1" and (until is None or until > now_ms())
    return Account(
        actor=actor,
        name=None if name is None else name.decode(),
        role=cast(Role, fields[b"role"].decode()),
        guest=name is None and b"external_id" not in fields and not _issuers(fields),
        suspended=is_suspended,
        suspended_until=until if is_suspended else None,
        created_at=int(fields[b"created_at"]),
    )
