"""Holds an answer back until the replicas have all that the primary had when it gave it."""

import re
from typing import Any

from redis.exceptions import ConnectionError, ResponseError

# Shorter than the socket's timeout.
WAIT_MS = 2_000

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


async def confirm(connection: Any, key: bytes, replicas: int, *, asking: bool) -> None:
    """On the connection that gave the answer: a new one might reach a successor that never had it."""
    if not connection.is_connected:
        raise Unconfirmed("the connection was lost before the replicas had answered")
    write = ("EVAL", _WRITE, 1, absent_key(key.decode(errors="replace")))
    *_, role, have = await _ask(
        connection, *[("ASKING",)] * asking, write, ("ROLE",), ("WAIT", replicas, WAIT_MS)
    )
    # Any replica that is attached could be promoted, however few were asked for.
    wanted = max(replicas, len(role[2]))
    if replicas <= have < wanted:
        (have,) = await _ask(connection, ("WAIT", wanted, WAIT_MS))
    if have < wanted:
        raise Unconfirmed(f"only {have} of {wanted} replicas have the primary's last writes")


async def _ask(connection: Any, *commands: tuple[Any, ...]) -> list[Any]:
    try:
        await connection.send_packed_command(connection.pack_commands(commands))
        return [await connection.read_response() for _ in commands]
    except BaseException as error:
        # Answers are still on their way.
        await connection.disconnect(nowait=True)
        if isinstance(error, ResponseError):
            raise Unconfirmed(f"can't wait for the replicas: {type(error).__name__}: {error}") from None
        raise
