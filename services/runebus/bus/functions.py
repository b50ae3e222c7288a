"""Calls functions.lua in the store, loading it there when it is missing."""

import hashlib
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError


class Library:
    """Names carry the source's hash, so two versions of Runebus can share a store during an upgrade."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._suffix = "_" + hashlib.sha256(source.encode()).hexdigest()[:12]

    async def call(self, redis: Redis, name: str, keys: Sequence[str], *args: str | bytes | int) -> Any:
        command = ("FCALL", f"rb_{name}{self._suffix}", len(keys), *keys, *args)
        client: Any = redis
        try:
            return await client.execute_command(*command)
        except ResponseError as error:
            if "Function not found" not in str(error):
                raise
        heading = f"#!lua name=runebus{self._suffix}\nlocal SUFFIX = '{self._suffix}'\n"
        await client.function_load(heading + self.source, replace=True)
        return await client.execute_command(*command)


LIBRARY = Library(files("runebus.bus").joinpath("functions.lua").read_text())
