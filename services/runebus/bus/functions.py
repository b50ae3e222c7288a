"""Calls functions.lua in the store, loading it there when it is missing."""

import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import OutOfMemoryError, ResponseError

from runebus.store.connection import NEEDS_FUNCTIONS
from runebus.store.topology.replicas import is_refusal

# Goes before a library's source to make a script of it, with its functions in `registered`.
_AS_SCRIPT = """
local registered = {}
local function keep(spec) registered[spec.function_name] = spec end
local redis = setmetatable({register_function = keep}, {__index = redis})
"""


class Library:
    """Names carry the source's hash, so two versions of Runebus can share a store during an upgrade."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._suffix = "_" + hashlib.sha256(source.encode()).hexdigest()[:12]
        self._code = f"local SUFFIX = '{self._suffix}'\n{source}"

    async def call(self, redis: Redis, name: str, keys: Sequence[str], *args: str | bytes | int) -> Any:
        command: tuple[Any, ...] = ("FCALL", f"rb_{name}{self._suffix}", len(keys), *keys, *args)
        client: Any = redis
        try:
            return await client.execute_command(*command)
        except ResponseError as error:
            if is_refusal(error):
                raise ResponseError(f"{NEEDS_FUNCTIONS} ({error})") from None
            if "Function not found" not in str(error):
                raise
        try:
            await client.function_load(f"#!lua name=runebus{self._suffix}\n{self._code}", replace=True)
        except OutOfMemoryError:
            return await self._call_as_script(client, *command[1:])
        except ResponseError as error:
            if is_refusal(error):
                raise ResponseError(f"{NEEDS_FUNCTIONS} ({error})") from None
            raise
        return await client.execute_command(*command)

    async def _call_as_script(self, client: Any, name: str, count: int, *words: str | bytes | int) -> Any:
        """A full store loads no library, but it runs a script that has the function's own flags."""
        script = f"{_AS_SCRIPT}{self._code}\nreturn registered['{name}']"
        flags = await client.eval(f"#!lua flags=no-writes{script}.flags", count, *words[:count])
        heading = f"#!lua flags={b','.join(flags).decode()}" if flags else "#!lua"
        return await client.eval(f"{heading}{script}.callback(KEYS, ARGV)", count, *words)


_FILES = ("feeds.lua", "functions.lua")
LIBRARY = Library("".join(files("runebus.bus").joinpath(name).read_text() for name in _FILES))
