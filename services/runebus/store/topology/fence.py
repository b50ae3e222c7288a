"""Holds an answer back until the replicas have all that the primary had when it gave it."""

import asyncio
import re
from collections.abc import Callable
from time import monotonic
from typing import Any

from redis.exceptions import ConnectionError, OutOfMemoryError, RedisError, ResponseError

from runebus.store.topology import replicas
from runebus.store.topology.failover import NotPrimary

# Shorter than the socket's timeout.
WAIT_MS = 2_000
# How often a primary is asked for its replicas, and how often if it is away or none is waited for.
LOOK_SECONDS = 0.1
SLOW_LOOK_SECONDS = 0.5
# How long "it has none" is believed.
ALONE_SECONDS = 0.3

# WAIT covers only its own connection's writes, so this makes one. It leaves no key and costs no sync.
_WRITE = """#!lua flags=allow-oom
redis.set_repl(redis.REPL_REPLICA)
redis.call('SET', KEYS[1], '')
redis.call('DEL', KEYS[1])
"""
_TAG = re.compile(r"[^{]*\{([^}]+)\}")


class Unconfirmed(ConnectionError):
    """As after a lost connection, the command may have been run, and may yet be undone."""


def absent_key(beside: str) -> str:
    """A key in the same slot, which no other command ever finds."""
    tagged = _TAG.match(beside)
    return f"rb:{{{tagged[1] if tagged else beside}}}:absent"


class Fence:
    """For one primary. `asked` is the setting, and None waits for as many replicas as the primary has had."""

    def __init__(self, asked: int | None) -> None:
        # Until then, by `time.monotonic`, answers need no confirming: the primary has never had a replica.
        self.alone_until = 0.0
        # Why nothing can be confirmed, while replicas are missing.
        self.shortage = ""
        self._asked = asked
        self._wanted = asked or 0
        self._counting: tuple[Any, ...] = replicas.ROLE
        # A count that a full primary couldn't store.
        self._unstored = 0

    async def confirm(self, connection: Any, key: bytes, *, asking: bool = False) -> None:
        """On the connection that gave the answer: a new one might reach a successor that never had it."""
        if not connection.is_connected:
            raise Unconfirmed("the connection was lost before the replicas had answered")
        write = [*[("ASKING",)] * asking, ("EVAL", _WRITE, 1, absent_key(key.decode(errors="replace")))]

        def waiting(count: int) -> list[tuple[Any, ...]]:
            return [*write, ("WAIT", count, WAIT_MS)] if count else []

        guess = self._wanted
        wanted, have = await self._look(connection, *waiting(guess))
        if guess <= have < wanted:
            have = _checked(await _ask(connection, *waiting(wanted)))[-1]
        if have < wanted:
            # The replicas may have left it for a successor, to which its address leads by now.
            connection.reconnect_all()
            raise Unconfirmed(
                self.shortage or f"only {have} of {wanted} replicas have the primary's last writes"
            )

    async def watch(self, pool: Any, is_in_use: Callable[[], bool]) -> None:
        """Notices a replica that attaches while nothing is played, and a demotion that no write reveals."""
        connection, was_primary = pool.make_connection(), True
        try:
            while is_in_use():
                try:
                    await connection.connect()
                    await self._look(connection)
                    if self._asked is None and self._wanted:
                        await self._count_promotion(connection)
                    is_primary = True
                except ResponseError:
                    is_primary = was_primary
                except RedisError:
                    is_primary, self.alone_until = False, 0.0
                    await connection.disconnect(nowait=True)
                if is_primary != was_primary:
                    connection.reconnect_all()
                was_primary = is_primary
                await asyncio.sleep(LOOK_SECONDS if is_primary and self._asked != 0 else SLOW_LOOK_SECONDS)
        finally:
            await connection.disconnect(nowait=True)

    async def _look(self, connection: Any, *waiting: tuple[Any, ...]) -> tuple[int, int]:
        """How many replicas must confirm, and how many did in `waiting`, which shares the round trip."""
        began = monotonic()
        *waited, counted, recalled = await _ask(connection, *waiting, self._counting, replicas.RECALL)
        if replicas.is_refusal(counted):
            self._counting = replicas.COUNT_BY_WAITING
            (counted,) = await _ask(connection, self._counting)
        if self._asked == 0 and isinstance(counted, ResponseError):
            raise counted
        _checked([*waited, counted, recalled])
        if (attached := replicas.attached_in(counted)) is None:
            await connection.disconnect(nowait=True)
            raise NotPrimary
        if self._asked == 0:
            return 0, 0
        stored = max(replicas.counts_in(recalled), default=0)
        most = max(stored, attached, self._unstored)
        # Any replica that is attached could be promoted, however few were asked for.
        self._wanted = wanted = max(self._asked or most, attached)
        self.alone_until = 0.0 if wanted else began + ALONE_SECONDS
        is_short = attached < wanted
        self.shortage = replicas.shortage(attached, wanted, is_remembered=not self._asked) if is_short else ""
        if most > stored:
            await self._remember(connection, stored, most)
        return wanted, waited[-1] if waited else 0

    async def _count_promotion(self, connection: Any) -> None:
        """A failover uses up a replica. Where INFO is refused, play waits for another to take its place."""
        info, counted, recalled = await _ask(
            connection, replicas.REPLICATION, self._counting, replicas.RECALL
        )
        _checked([counted, recalled])
        attached = replicas.attached_in(counted)
        if attached is not None and (commands := replicas.after_promotion(info, recalled, attached)):
            await _ask(connection, *commands)
            self._unstored = 0

    async def _remember(self, connection: Any, stored: int, most: int) -> None:
        """Beyond the first, only replicas that answer count: a dead link is listed beside its replacement."""
        known = max(stored, self._unstored, 1)
        (answer,) = await _ask(connection, replicas.remembering(known))
        if isinstance(answer, OutOfMemoryError):
            self._unstored = most
            return
        _checked([answer])
        self._unstored = 0
        if most > known:
            (have,) = _checked(await _ask(connection, ("WAIT", most, WAIT_MS // 4)))
            if have > known:
                _checked(await _ask(connection, replicas.remembering(have)))


async def _ask(connection: Any, *commands: tuple[Any, ...]) -> list[Any]:
    """A refusal is returned in its answer's place."""
    answers = []
    try:
        await connection.send_packed_command(connection.pack_commands(commands))
        for _ in commands:
            try:
                answers.append(await connection.read_response())
            except ResponseError as error:
                answers.append(error)
    except BaseException:
        # Answers are still on their way.
        await connection.disconnect(nowait=True)
        raise
    return answers


def _checked(answers: list[Any]) -> list[Any]:
    for answer in answers:
        if isinstance(answer, ResponseError):
            cure = (
                "; allow ROLE, WAIT and FUNCTION, or give --replicas 0" if replicas.is_refusal(answer) else ""
            )
            raise Unconfirmed(f"can't wait for the replicas: {type(answer).__name__}: {answer}{cure}")
    return answers
