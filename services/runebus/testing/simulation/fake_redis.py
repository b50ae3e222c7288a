"""Stands where redis-py's client does, with the commands that workers, observers and plain watches use."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, NoReturn, Protocol

from runebus.bus.publish import ADD_ALL
from runebus.bus.streams.reading import WITH_TOMBSTONE
from runebus.store.connection import Entry
from runebus.testing.simulation.functions import FakeFunctions
from runebus.testing.simulation.keyspace import Keyspace, Write
from runebus.testing.simulation.loop import NotSimulated, VirtualLoop


class StoreCaller(Protocol):
    """The process that is making a call. It adds the delays and the faults."""

    async def before_read(self, *keys: str) -> None: ...

    async def before_write(self, action: str) -> None: ...

    async def after_write(self, action: str, write: Write) -> None: ...

    async def after_commit(self) -> None: ...

    def lacks(self, what: str) -> NotSimulated: ...


CALLER: ContextVar[StoreCaller] = ContextVar("caller")


class FakeRedis:
    def __init__(self, data: Keyspace, functions: FakeFunctions, loop: VirtualLoop) -> None:
        self._data = data
        self._functions = functions
        self._loop = loop

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)

        def refuse(*args: object, **options: object) -> NoReturn:
            raise CALLER.get().lacks(f"the Redis command `{name}`")

        return refuse

    async def execute_command(self, command: str, *words: Any) -> Any:
        caller = CALLER.get()
        if command != "FCALL":
            raise caller.lacks(f"the Redis command `{command}`")
        # As in `rb_commit_<the library's hash>`.
        name = words[0].removeprefix("rb_").rpartition("_")[0]
        keys, args = words[2 : 2 + words[1]], words[2 + words[1] :]
        match name:
            case "commit":
                await caller.before_write("its commit")
                answer = self._functions.commit(keys, *args)
                if answer[0] == b"committed":
                    await caller.after_commit()
                return answer
            case "advance" if args[3]:
                await caller.before_write("moving its cursor")
            case "advance" | "read_headers" | "resume" | "unread":
                await caller.before_read(*keys if name == "read_headers" else ())
            case "tick" | "time":
                pass  # No delay: a worker times some of these by the real clock, which must change no run.
            case _:
                raise caller.lacks(f"the function `{name}`")
        return getattr(self._functions, name)(keys, *args)

    async def eval(self, script: str, key_count: int, *words: Any) -> Any:
        caller, key, args = CALLER.get(), words[0] if words else "", words[key_count:]
        if script == ADD_ALL:
            await caller.before_write("publishing")
            write = self._data.begin_write()
            entries = [self._data.append(key, {b"json": envelope}) for envelope in args]
            await caller.after_write("publishing", write)
            return entries[0].id
        if script != WITH_TOMBSTONE:
            raise caller.lacks("a Lua script")
        await caller.before_read(key)
        stream = self._data.streams[key]
        if args[1] == "XLEN":
            return [len(stream.entries), None]
        page = stream.range(args[2], args[3], args[5])
        return [[[each.id, [word for pair in each.fields.items() for word in pair]] for each in page], None]

    async def time(self) -> tuple[int, int]:
        return self._loop.now // 1000, self._loop.now % 1000 * 1000

    async def xrange(
        self, name: str, min: str = "-", max: str = "+", count: int | None = None
    ) -> list[Entry]:
        await CALLER.get().before_read(name)
        return [(entry.id, entry.fields) for entry in self._data.streams[name].range(min, max, count)]

    async def xadd(self, name: str, fields: Mapping[Any, Any]) -> bytes:
        await self._begin_write()
        return self._data.append(name, {_bytes(key): _bytes(value) for key, value in fields.items()}).id

    async def exists(self, name: str) -> int:
        await CALLER.get().before_read(name)
        data = self._data
        return int(name in data.strings or bool(data.maps[name] or data.streams[name].entries))

    async def get(self, name: str) -> bytes | None:
        return (await self.mget(name))[0]

    async def mget(self, keys: str | list[str], *more: str) -> list[bytes | None]:
        names = [keys, *more] if isinstance(keys, str) else [*keys, *more]
        await CALLER.get().before_read(*names)
        return [self._data.strings.get(name) for name in names]

    async def set(self, name: str, value: object) -> bool:
        await self._begin_write()
        self._data.set(name, _bytes(value))
        return True

    async def hget(self, name: str, key: str | bytes) -> Any:
        return (await self._read_map(name)).get(_text(key))

    async def hexists(self, name: str, key: str | bytes) -> bool:
        return _text(key) in await self._read_map(name)

    async def hgetall(self, name: str) -> dict[bytes, bytes]:
        return {key.encode(): value for key, value in (await self._read_map(name)).items()}

    async def hset(
        self, name: str, key: object = None, value: object = None, mapping: Mapping[Any, Any] | None = None
    ) -> int:
        fields = {**({} if key is None else {key: value}), **(mapping or {})}
        return await self._add(name, {field: _bytes(each) for field, each in fields.items()})

    async def hdel(self, name: str, *keys: str | bytes) -> int:
        await self._begin_write()
        found = [key for key in dict.fromkeys(map(_text, keys)) if key in self._data.maps[name]]
        for key in found:
            self._data.set_field(name, key, None)
        return len(found)

    zrem = hdel

    async def zadd(self, name: str, mapping: Mapping[Any, float]) -> int:
        return await self._add(name, {member: float(score) for member, score in mapping.items()})

    async def zscore(self, name: str, value: str | bytes) -> Any:
        return await self.hget(name, value)

    async def zcard(self, name: str) -> int:
        return len(await self._read_map(name))

    async def zrange(self, name: str, start: int, end: int, *, withscores: bool = False) -> list[Any]:
        ranked = sorted((score, member.encode()) for member, score in (await self._read_map(name)).items())
        page = ranked[start : end + 1 or None]
        return [(member, float(score)) if withscores else member for score, member in page]

    async def zrangebyscore(self, name: str, min: float, max: float) -> list[bytes]:
        ranked = await self.zrange(name, 0, -1, withscores=True)
        return [member for member, score in ranked if float(min) <= score <= float(max)]

    async def _read_map(self, name: str) -> dict[str, Any]:
        await CALLER.get().before_read(name)
        return self._data.maps[name]

    async def _add(self, name: str, values: Mapping[Any, object]) -> int:
        await self._begin_write()
        size = len(self._data.maps[name])
        for key, value in values.items():
            self._data.set_field(name, _text(key), value)
        return len(self._data.maps[name]) - size

    async def _begin_write(self) -> None:
        """These are answered at once, so they count as acknowledged."""
        await CALLER.get().before_write("writing a key")
        self._data.acknowledge(self._data.begin_write())


def _bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else str(value).encode()


def _text(value: object) -> str:
    return _bytes(value).decode()
