"""Chat in Redis. A message's text is its author's personal data, and a room only lists where to find it."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from runebus.extension import TRANSIENT, Store
from runebus_contracts.social_chat import MESSAGE_SECONDS, MESSAGES_KEPT, ChatMessage, MessageKey

PREFIX = "chat."
_LIFE_MS = MESSAGE_SECONDS * 1000
# Begins the entry of a message that was taken out, so that sending it again doesn't put it back.
_REMOVED = "-"

# KEYS: the room. ARGV: the entry. A number is a time, so that it still rises after a room has expired.
_APPEND = f"""#!lua
local found = redis.call('ZMSCORE', KEYS[1], ARGV[1], '{_REMOVED}' .. ARGV[1])
local number = tonumber(found[1] or found[2])
if number then return number end
local time, last = redis.call('TIME'), redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2] or 0
number = math.max(time[1] * 1000 + math.floor(time[2] / 1000), last + 1)
redis.call('ZADD', KEYS[1], number, ARGV[1])
redis.call('ZREMRANGEBYRANK', KEYS[1], 0, -{MESSAGES_KEPT + 1})
redis.call('PEXPIRE', KEYS[1], {_LIFE_MS})
return number
"""
# KEYS: the unread. ARGV: the friend, and the number up to which their messages are read.
_MARK_READ = """#!lua flags=allow-oom
local unread = tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]))
if unread and unread <= tonumber(ARGV[2]) then redis.call('ZREM', KEYS[1], ARGV[1]) end
"""


class Written(msgspec.Struct, frozen=True):
    room: str
    at: int
    text: str


class Entry(NamedTuple):
    key: MessageKey
    number: int


def message_key(player: str, room: str, id: str) -> MessageKey:
    """The same in each retry."""
    return MessageKey(player, hashlib.blake2b(f"{player} {room} {id}".encode(), digest_size=8).hexdigest())


async def append(store: Store, key: MessageKey, written: Written) -> ChatMessage | None:
    """None if the author is erased. The text is stored first, so a crash leaves none that erasing misses."""
    value = msgspec.json.encode(written)
    if (stored := await store.personal.put(key.player, _name(key), value, seconds=MESSAGE_SECONDS)) is None:
        return None
    redis: Any = store.redis
    number = await redis.eval(_APPEND, 1, _room_key(written.room), _member(key))
    first = msgspec.json.decode(stored, type=Written)
    return ChatMessage(key.id, number, key.player, first.at, first.text)


async def entries(store: Store, room: str, now: int) -> list[Entry]:
    """The oldest first."""
    redis: Any = store.redis
    listed = await redis.zrange(_room_key(room), now - _LIFE_MS, "+inf", byscore=True, withscores=True)
    found = ((member.decode(), int(number)) for member, number in listed)
    return [Entry(MessageKey(*each.split()), number) for each, number in found if each[0] != _REMOVED]


async def texts(store: Store, keys: Sequence[MessageKey]) -> list[Written | None]:
    """None for one that has expired, or whose author is erased."""
    values = await store.personal.get((key.player, _name(key)) for key in keys)
    return [None if value is None else msgspec.json.decode(value, type=Written) for value in values]


async def written_by(store: Store, player: str) -> dict[str, list[dict[str, Any]]]:
    """For the player's export. A party's id holds its code, so a room is given only as its kind."""
    values = [value async for name, value in store.personal.all(player) if name.startswith(PREFIX)]
    written = sorted((msgspec.json.decode(value, type=Written) for value in values), key=lambda each: each.at)
    return {"messages": [{"place": _place(each.room), "at": each.at, "text": each.text} for each in written]}


async def keep(store: Store, keys: Sequence[MessageKey], seconds: int) -> None:
    for key in keys:
        await store.personal.keep(key.player, _name(key), seconds=seconds)


async def take_out(store: Store, room: str, key: MessageKey) -> bool:
    """False if the room doesn't have it."""
    if (number := await store.redis.zscore(_room_key(room), _member(key))) is None:
        return False
    await store.redis.zadd(_room_key(room), {_REMOVED + _member(key): number})
    await store.redis.zrem(_room_key(room), _member(key))
    return True


async def mark_unread(store: Store, player: str, friend: str, number: int) -> None:
    pipeline = store.redis.pipeline(transaction=True)
    pipeline.zadd(_unread_key(player), {friend: number}, gt=True)
    pipeline.zremrangebyscore(_unread_key(player), "-inf", number - _LIFE_MS)
    pipeline.pexpire(_unread_key(player), _LIFE_MS)
    await pipeline.execute()


async def mark_read(store: Store, player: str, friend: str, number: int) -> None:
    redis: Any = store.redis
    await redis.eval(_MARK_READ, 1, _unread_key(player), friend, number)


async def unread(store: Store, player: str, now: int) -> list[str]:
    """Those who have written to the player since they last read, the latest last."""
    redis: Any = store.redis
    writers = await redis.zrange(_unread_key(player), now - _LIFE_MS, "+inf", byscore=True)
    return [writer.decode() for writer in writers]


def _name(key: MessageKey) -> str:
    return PREFIX + key.id


def _place(room: str) -> str:
    return "friend" if "+" in room else room.partition(".")[0]


def _member(key: MessageKey) -> str:
    return f"{key.player} {key.id}"


def _room_key(room: str) -> str:
    return f"{TRANSIENT}{{{room}}}:chat"


def _unread_key(player: str) -> str:
    return f"{TRANSIENT}{{{player}}}:unread"
