"""Runs an action for the console or the command line: once for an id, within the limits, and on record."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from redis.exceptions import RedisError

from runebus.bus.job import Bus
from runebus.client import BusClient, OutcomeUnknown, Refused
from runebus.errors import RunebusError
from runebus.extension.actions import Action, ActionContext, Done, Plan, Unfinished
from runebus.extension.store import Store
from runebus.gateway.accounts.directory import Directory, read_account
from runebus.gateway.accounts.players import is_erased, require_player, require_recipient
from runebus.gateway.actions.limits import limits_on
from runebus.gateway.actions.log import PREFIX, ActionLog, players_in, with_names
from runebus.gateway.denial import Denied
from runebus.host.deployment import Deployment
from runebus.store.connection import StoreUnavailable
from runebus.tasks import cancel_all
from runebus_contracts.actions import ActionResult, LogEntry
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Command, type_name
from runebus_contracts.players import KIND as PLAYER
from runebus_contracts.players import is_player, owner_of
from runebus_contracts.record import Record

F = TypeVar("F", bound=Struct)

# A repeat waits for the first, or for this long after the first one's process was killed.
LEASE_MS = 6_000
WAIT_SECONDS = 10

# KEYS: the lease. ARGV: its holder, and the ms for which to take or keep it. With 0 it is given up.
_LEASE = """#!lua flags=allow-oom
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end
return 1
"""


class Staff(Struct, frozen=True):
    """`by` is the actor of what they do. Whoever has a shell has no `account`, and is an operator."""

    by: str
    account: str | None = None
    is_support: bool = False


class ActionRunner:
    def __init__(
        self,
        bus: Bus,
        deployment: Deployment,
        store: Store,
        client: Callable[[], Awaitable[BusClient]],
        staff: Staff,
    ) -> None:
        self._bus = bus
        self._deployment = deployment
        self._store = store
        self._client = client
        self._staff = staff
        self._log = ActionLog(bus.redis)
        self._has_changed = False

    async def context(self, action: Action[Any], subject: str) -> ActionContext:
        """Raises unless the subject exists, and is one that this person may do this to."""
        if self._staff.is_support and not action.support:
            raise Denied(Code.FORBIDDEN, "this is for operators")
        if (action.about is None) != (not subject) or not subject.isprintable():
            needed = "no subject" if action.about is None else f"a {action.about} as its subject"
            raise RunebusError(f"{action.name} takes {needed}")
        if action.about == PLAYER:
            await self._check_player(subject)
        elif (kind := action.about or "") in self._deployment.aggregates and not await self._exists(
            kind, subject
        ):
            raise Denied(GatewayCode.NOT_FOUND, f"there is no {action.about} {subject}")
        context = ActionContext(
            store=self._store, subject=subject, by=self._staff.by, bus=self._bus, _send=self._send
        )
        if self._staff.is_support:
            await self._refuse_staff(action, context)
        return context

    async def preview(self, action: Action[F], subject: str, fields: F) -> Plan:
        return await self._plan(action, await self.context(action, subject), fields)

    async def run(
        self, action: Action[F], subject: str, fields: F, reason: str, id: str | None = None
    ) -> ActionResult:
        """The entry is written before the deed, so that nothing is ever done off the record."""
        context = await self.context(action, subject)
        context.id, context.reason = id or secrets.token_hex(8), reason
        named = msgspec.json.encode([context.by, context.id, action.name, subject])
        key = hashlib.blake2b(named, digest_size=10).hexdigest()
        context.cause = f"action:{key}"
        given = msgspec.json.decode(msgspec.json.encode(fields))
        shown = {name: value for name, value in given.items() if name not in action.private}
        async with self._alone(key):
            entry = await self._log.get(key)
            context.is_repeat = entry is not None
            if entry is None:
                entry = await self._begin(
                    key, action, context, await self._plan(action, context, fields), shown
                )
            elif not entry.erased and entry.fields != shown:
                raise Refused(Refusal(Code.ID_REUSED, "that id was given to this action with other fields"))
            elif entry.status == "failed":
                raise RunebusError(entry.text or "this failed when it was first tried")
            # The same reason makes the same commands.
            context.reason = entry.reason or reason
            was_done, done = entry.status == "done", Done(entry.text)
            if action.rerun or not was_done:
                done = await self._perform(key, action, context, fields)
                entry = await self._end(key, "done", done.text)
        return ActionResult(entry, await self.in_words(entry.text), was_done, done.data, done.file)

    async def in_words(self, text: str) -> str:
        """With names in place of players' actors."""
        return with_names(text, await names_of(self._bus, players_in(text)))

    async def _plan(self, action: Action[F], context: ActionContext, fields: F) -> Plan:
        plan = await action.preview(context, fields)
        plan = Plan(plan) if isinstance(plan, str) else plan
        if self._staff.is_support:
            given = await self._log.given_on(context.by, await self._store.now())
            for thing, limit in (await limits_on(self._bus.redis, plan.gives)).items():
                if plan.gives[thing] > limit.each:
                    raise _over_limit(f"support may give {limit.each:,} {thing} in one action")
                if plan.gives[thing] > (left := max(limit.daily - given.get(thing, 0), 0)):
                    raise _over_limit(f"you have {left:,} of today's {limit.daily:,} {thing} left to give")
        return plan

    async def _begin(
        self, key: str, action: Action[Any], context: ActionContext, plan: Plan, fields: dict[str, Any]
    ) -> LogEntry:
        entry = LogEntry(
            key=key,
            id=context.id,
            at=await self._store.now(),
            action=action.name,
            title=action.title,
            about=action.about,
            subject=context.subject,
            by=context.by,
            account=self._staff.account,
            reason=context.reason,
            fields=fields,
            gives={thing: amount for thing, amount in plan.gives.items() if amount > 0},
            players=players_in(context.subject, plan.text, str(fields)),
            status="unfinished",
            text=plan.text,
        )
        limits = await limits_on(self._bus.redis, entry.gives if self._staff.is_support else ())
        if thing := await self._log.add(entry, {thing: limit.daily for thing, limit in limits.items()}):
            raise _over_limit(f"you have too few of today's {limits[thing].daily:,} {thing} left to give")
        return entry

    async def _perform(self, key: str, action: Action[F], context: ActionContext, fields: F) -> Done:
        self._has_changed = context.is_repeat
        try:
            done = await action.perform(context, fields)
        except (Unfinished, OutcomeUnknown, StoreUnavailable):
            raise
        except RunebusError as error:
            if not _may_yet_work(error):
                await self._end(key, "failed", cause_of(error))
            raise
        return Done(done) if isinstance(done, str) else done

    async def _end(self, key: str, status: str, text: str) -> LogEntry:
        def ended(entry: LogEntry) -> LogEntry:
            if entry.status != "unfinished":
                return entry
            return replace(
                entry,
                status=status,
                text="" if entry.erased else text,
                players=players_in(*entry.players, text),
                gives=entry.gives if status == "done" or self._has_changed else {},
            )

        return await self._log.change(key, ended)

    async def _send(self, stream: str, command: Command, actor: str, id: str) -> Record:
        kind, owned = stream.partition(".")[0], self._deployment.owned_kinds
        if kind not in self._deployment.aggregates:
            raise RunebusError(f"the deployment has no service for the kind {kind}")
        if kind in owned:
            await require_recipient(self._bus.redis, owned, owner_of(stream), type_name(command))
        record = await (await self._client()).send(stream, command, actor=actor, id=id)
        if record.error is not None:
            raise Refused(record.error)
        self._has_changed = True
        return record

    async def _check_player(self, actor: str) -> None:
        if not is_player(actor):
            raise Denied(GatewayCode.NOT_FOUND, f"there is no player {actor}")
        await require_player(self._bus.redis, self._deployment.owned_kinds, actor)

    async def _refuse_staff(self, action: Action[Any], context: ActionContext) -> None:
        actor = context.subject if action.about == PLAYER else None
        if actor is None and action.concerns is not None:
            actor = await action.concerns(context)
        account = read_account(actor, await Directory(self._bus.redis).fields(actor)) if actor else None
        # Or an agent could give to themself, or take over an operator's account.
        if account is not None and account.role != "player":
            raise Denied(Code.FORBIDDEN, "only an operator may act on an account of the staff's")

    async def _exists(self, kind: str, stream: str) -> bool:
        try:
            return partition_of(stream).kind == kind and await self._store.version(stream) > 0
        except ValueError:
            return False

    @asynccontextmanager
    async def _alone(self, key: str) -> AsyncIterator[None]:
        client: Any = self._bus.redis
        holder = secrets.token_hex(8)

        async def hold(ms: int) -> bool:
            return bool(await client.eval(_LEASE, 1, f"{PREFIX}running:{key}", holder, ms))

        async def keep() -> None:
            while True:
                await asyncio.sleep(LEASE_MS / 4000)
                with suppress(RedisError):
                    await hold(LEASE_MS)

        for _ in range(WAIT_SECONDS * 20):
            if await hold(LEASE_MS):
                break
            await asyncio.sleep(0.05)
        else:
            raise Unfinished("this action is still under way")
        keeper = asyncio.create_task(keep())
        try:
            yield
        finally:
            await cancel_all([keeper])
            with suppress(RedisError):
                await hold(0)


async def names_of(bus: Bus, actors: Iterable[str]) -> dict[str, str]:
    """What staff call each player. One who has no name keeps their actor, so that they can be told apart."""
    names = await Directory(bus.redis).names(list(dict.fromkeys(actors)), suspended=True)
    return {
        actor: name or (f"{actor} (erased)" if await is_erased(bus.redis, actor) else actor)
        for actor, name in names.items()
    }


def cause_of(error: RunebusError) -> str:
    return error.refusal.message if isinstance(error, Refused) else str(error)


def _may_yet_work(error: RunebusError) -> bool:
    """A command that crashed is a dead letter, which may be retried."""
    if isinstance(error, Denied):
        return error.retry_after is not None
    return isinstance(error, Refused) and error.refusal.code == Code.INTERNAL_ERROR


def _over_limit(cause: str) -> Denied:
    return Denied(Code.FORBIDDEN, f"{cause}; ask an operator")
