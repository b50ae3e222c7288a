"""The log of operators' actions. It lies outside the event log, so that a person can be erased from it."""

import re
import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Collection, Iterable, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from redis.asyncio import Redis

from runebus.bus.clock import store_time
from runebus_contracts.actions import LogEntry
from runebus_domain.kernel.names import folded

PREFIX = "rb:{actions}:"
# A hash of the entries by key, and a sorted set of `<term>\t<time>-<key>` to find them by.
ENTRIES, INDEX = PREFIX + "entries", PREFIX + "index"
# One page of a search reads no more entries than this.
MAX_ENTRIES_SEARCHED = 10_000
PAGE = 200
TALLY_SECONDS = 2 * 86_400

PLAYER = re.compile(r"\bplayer\.[0-9]{1,4}\.[a-z0-9_-]{1,64}")
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\.\w+")

# These work on a full store, since locking somebody out must.
# KEYS: entries, index, a day's tally. ARGV: key, entry, members, and [thing, amount, most] for the tally.
_ADD = f"""#!lua flags=allow-oom
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 1 then return false end
local amounts = cjson.decode(ARGV[4])
for _, each in ipairs(amounts) do
  local given = tonumber(redis.call('HGET', KEYS[3], each[1]) or 0)
  if given + tonumber(each[2]) > tonumber(each[3]) then return each[1] end
end
for _, each in ipairs(amounts) do
  redis.call('HINCRBY', KEYS[3], each[1], each[2])
  redis.call('EXPIRE', KEYS[3], {TALLY_SECONDS})
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
for _, member in ipairs(cjson.decode(ARGV[3])) do redis.call('ZADD', KEYS[2], 0, member) end
return false
"""
# The same KEYS. ARGV: key, the entry as it was read, the new one, members, and [thing, amount] to take off.
_CHANGE = """#!lua flags=allow-oom
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
for _, member in ipairs(cjson.decode(ARGV[4])) do redis.call('ZADD', KEYS[2], 0, member) end
for _, each in ipairs(cjson.decode(ARGV[5])) do
  if redis.call('HEXISTS', KEYS[3], each[1]) == 1 then redis.call('HINCRBY', KEYS[3], each[1], each[2]) end
end
return 1
"""
_encode = msgspec.json.encode
_decode = msgspec.json.Decoder(LogEntry).decode


class LogFilter(Struct, frozen=True, kw_only=True):
    """`subject` is also any player whom an entry concerns. Times are in ms since 1970."""

    by: Collection[str] = ()
    subject: str | None = None
    action: str | None = None
    words: str = ""
    since: int = 0
    until: int | None = None
    # If given, only these actions, and any other that concerns a player.
    open_actions: Collection[str] | None = None

    def admits(self, entry: LogEntry) -> bool:
        said = folded(f"{entry.reason} {entry.text}") if self.words else ""
        return (
            (not self.by or entry.by in self.by)
            and self.action in (None, entry.action)
            and (self.open_actions is None or entry.action in self.open_actions or bool(entry.players))
            and all(word in said for word in folded(self.words).split())
        )

    @property
    def term(self) -> str:
        return (
            f"subject {self.subject}" if self.subject else f"action {self.action}" if self.action else "all"
        )


class ActionLog:
    def __init__(self, redis: Redis) -> None:
        self._redis: Any = redis

    async def get(self, key: str) -> LogEntry | None:
        stored = await self._redis.hget(ENTRIES, key)
        return None if stored is None else _decode(stored)

    async def add(self, entry: LogEntry, daily: Mapping[str, int]) -> str | None:
        """Unless what it gives would pass one of the operator's `daily` limits. Then it returns the thing."""
        amounts = [(thing, str(entry.gives[thing]), str(most)) for thing, most in daily.items()]
        passed = await self._run(_ADD, entry, entry.key, *map(_encode, (entry, _members(entry), amounts)))
        return None if passed is None else str(passed.decode())

    async def note(self, action: str, title: str, subject: str, text: str, *, by: str, reason: str) -> None:
        """For what only a shell can do, such as making a key. Note it before its secret is handed out."""
        key, players = secrets.token_hex(10), players_in(subject)
        entry = LogEntry(
            key=key,
            id=key,
            at=await store_time(self._redis),
            action=action,
            title=title,
            about="player" if players else None,
            subject=subject,
            by=by,
            account=None,
            reason=reason,
            fields={},
            gives={},
            players=players,
            status="done",
            text=text,
        )
        await self.add(entry, {})

    async def given_on(self, by: str, at: int) -> dict[str, int]:
        """What counts against the operator's limits on that UTC day."""
        tally = await self._redis.hgetall(_tally(by, at))
        return {thing.decode(): int(amount) for thing, amount in tally.items()}

    async def change(self, key: str, change: Callable[[LogEntry], LogEntry]) -> LogEntry:
        """What it no longer gives goes off its day's tally."""
        while True:
            old = _decode(stored := await self._redis.hget(ENTRIES, key))
            new = change(old)
            back = [(thing, str(-amount)) for thing, amount in old.gives.items() if thing not in new.gives]
            if new == old or await self._run(
                _CHANGE, new, key, stored, *map(_encode, (new, _members(new), back))
            ):
                return new

    async def search(
        self, wanted: LogFilter, before: str | None, limit: int
    ) -> tuple[list[LogEntry], str | None]:
        """The newest first, and the `before` of the next page."""
        found, searched, last = list[LogEntry](), 0, None
        async with aclosing(self._candidates(wanted, before)) as candidates:
            async for entry in candidates:
                fits = wanted.admits(entry)
                if searched == MAX_ENTRIES_SEARCHED or (fits and len(found) == limit):
                    return found, last
                searched, last = searched + 1, _place(entry)
                if fits:
                    found.append(entry)
        return found, None

    async def all(self, wanted: LogFilter) -> AsyncIterator[LogEntry]:
        async for entry in self._candidates(wanted, None):
            if wanted.admits(entry):
                yield entry

    async def erase(self, actor: str, names: Collection[str], own_key: str) -> None:
        """Take a person out of every entry. That of the erasure, `own_key`, keeps the rest of its reason."""
        forget = partial(without_person, actor, names, own_key)
        async for entry in self._candidates(LogFilter(), None):
            if forget(entry) != entry:
                await self.change(entry.key, forget)

    async def _candidates(self, wanted: LogFilter, before: str | None) -> AsyncGenerator[LogEntry, None]:
        start = f"{wanted.term}\t"
        bounds = [before or "~", "~" if wanted.until is None else f"{wanted.until:016}"]
        highest, lowest = f"({start}{min(bounds)}", f"[{start}{wanted.since:016}"
        while members := await self._redis.zrevrangebylex(INDEX, highest, lowest, 0, PAGE):
            for stored in await self._redis.hmget(ENTRIES, [each.rpartition(b"-")[2] for each in members]):
                yield _decode(stored)
            highest = f"({members[-1].decode()}"

    async def _run(self, script: str, entry: LogEntry, *arguments: str | bytes) -> Any:
        return await self._redis.eval(script, 3, ENTRIES, INDEX, _tally(entry.by, entry.at), *arguments)


def players_in(*texts: str) -> list[str]:
    return list(dict.fromkeys(PLAYER.findall(" ".join(texts))))


def with_names(text: str, names: Mapping[str, str]) -> str:
    return PLAYER.sub(lambda found: names.get(found[0], found[0]), text)


def without_person(actor: str, names: Collection[str], own_key: str, entry: LogEntry) -> LogEntry:
    """Free text about a person could say anything, so it all goes. Elsewhere their actor replaces a name."""
    if entry.key == own_key:
        parts = [*names, *(word for name in names for word in name.split())]
        return replace(entry, reason=_renamed(_ADDRESS.sub("(an address)", entry.reason), parts, actor))
    if actor in entry.players:
        return replace(entry, reason="", text="", fields={}, erased=True)
    # Only the reason, since a name may be any word, such as "runes", and results name players by actor.
    return replace(entry, reason=_renamed(entry.reason, names, actor))


def _renamed(text: str, names: Iterable[str], actor: str) -> str:
    # An actor comes first, so that a name such as "player" is not found inside one.
    patterns = [r"\s+".join(map(re.escape, name.split())) for name in sorted(names, key=len, reverse=True)]
    pattern = "|".join([f"({PLAYER.pattern})", *(rf"(?<![a-z0-9]){each}(?![a-z0-9])" for each in patterns)])
    return re.sub(pattern, lambda found: found[1] or actor, text, flags=re.IGNORECASE)


def _place(entry: LogEntry) -> str:
    return f"{entry.at:016}-{entry.key}"


def _members(entry: LogEntry) -> list[str]:
    subjects = (f"subject {each}" for each in (entry.subject, *entry.players) if each)
    return [f"{term}\t{_place(entry)}" for term in ("all", f"action {entry.action}", *subjects)]


def _tally(by: str, at: int) -> str:
    return f"{PREFIX}given:{by}:{at // 86_400_000}"
