"""Argon2id, off the event loop and a few at a time: each hash takes 19 MiB."""

import asyncio
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from runebus.gateway.denial import Denied, busy
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS

T = TypeVar("T")

MAX_WAITING = 100

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_THREADS = ThreadPoolExecutor(2, thread_name_prefix="argon2")


class Passwords:
    def __init__(self) -> None:
        self._waiting = 0

    async def hash(self, password: str) -> str:
        check_length(password)
        return await self._run(lambda: _HASHER.hash(_as_bytes(password)))

    async def matches(self, stored: str | None, password: str) -> bool:
        """Takes as long when nothing is stored, so that the time doesn't say which names exist."""

        def check() -> bool:
            if stored is None:
                _HASHER.hash(_as_bytes(password))
                return False
            try:
                return _HASHER.verify(stored, _as_bytes(password))
            except (VerificationError, InvalidHashError):
                return False

        return await self._run(check)

    async def _run(self, work: Callable[[], T]) -> T:
        if self._waiting >= MAX_WAITING:
            raise busy("too many people are logging in")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(_THREADS, work)
        finally:
            self._waiting -= 1


def check_length(password: str) -> None:
    if not MIN_PASSWORD_CHARS <= len(password) <= MAX_PASSWORD_CHARS:
        cause = f"a password has {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters"
        raise Denied(GatewayCode.BAD_PASSWORD, cause)


def _as_bytes(password: str) -> bytes:
    # Keyboards differ in how they compose an accent.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
