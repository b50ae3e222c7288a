"""How many replicas a primary has, and the most that it has had.

A replica that is cut off can still be promoted, so the primary must remember it. The count is kept in the
name of an empty function library. Unlike a key, that belongs to one primary and its replicas: it stays when
a cluster's slots move, and no backup carries it to another set-up.
"""

import re
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import NoPermissionError, ResponseError

_LIBRARY = "runebus_replicas_"

RECALL = ("FUNCTION", "LIST", "LIBRARYNAME", f"{_LIBRARY}*")
ROLE = ("ROLE",)
REPLICATION = ("INFO", "replication")
# For a user who is refused ROLE. It returns at once, and leaves out any replica that lags.
COUNT_BY_WAITING = ("WAIT", 0, 1)


def remembering(count: int) -> tuple[str, ...]:
    """Each count has its own library and the highest holds, so no process can lower it by being late."""
    return _keeping(f"{_LIBRARY}{count}")


def after_promotion(info: Any, recalled: Any, attached: int) -> list[tuple[str, ...]]:
    """What takes a promoted replica off the count that it has inherited, if nothing has done so yet.

    `info` answers `REPLICATION`. Processes that race to do this all ask for the same.
    """
    promoted = re.search(r"master_replid:(\w+).*second_repl_offset:\d", repr(info))
    if promoted is None or (mark := f"{_LIBRARY}promoted_{promoted[1]}") in repr(recalled):
        return []
    count = max(max(counts_in(recalled), default=0) - 1, attached)
    outdated = set(re.findall(rf"{_LIBRARY}\w+", repr(recalled))) - {f"{_LIBRARY}{count}"}
    deletions = [("FUNCTION", "DELETE", name) for name in sorted(outdated)]
    return [("MULTI",), _keeping(mark), remembering(count), *deletions, ("EXEC",)]


def _keeping(name: str) -> tuple[str, ...]:
    source = f"#!lua name={name}\nredis.register_function('{name}', function() end)"
    return "FUNCTION", "LOAD", "REPLACE", source


def counts_in(recalled: Any) -> set[int]:
    # The answer's shape depends on the protocol's version.
    return {int(count) for count in re.findall(rf"{_LIBRARY}(\d+)", repr(recalled))}


def attached_in(answer: Any) -> int | None:
    """From the answer to `ROLE` or `COUNT_BY_WAITING`. None if the server is no primary."""
    if isinstance(answer, int):
        return answer
    return len(answer[2]) if answer[0] == b"master" else None


def is_unknown(answer: object) -> bool:
    """Whether the server lacks the command."""
    return isinstance(answer, ResponseError) and bool(re.search("unknown (sub)?command", str(answer), re.I))


def is_refusal(answer: object) -> bool:
    """Whether the server lacks the command, or keeps it from this user."""
    return isinstance(answer, NoPermissionError) or is_unknown(answer)


async def count_replicas(primary: Redis) -> tuple[int, int]:
    """Those that are attached, and the most that it remembers."""
    client: Any = primary
    try:
        answer = await client.execute_command(*ROLE)
    except ResponseError as error:
        if not is_refusal(error):
            raise
        answer = await client.execute_command(*COUNT_BY_WAITING)
    return attached_in(answer) or 0, max(counts_in(await client.execute_command(*RECALL)), default=0)


async def forget_missing_replicas(primary: Redis) -> None:
    client: Any = primary
    attached, _ = await count_replicas(primary)
    counts = counts_in(await client.execute_command(*RECALL))
    if attached and attached not in counts:
        await client.execute_command(*remembering(attached))
    for count in sorted(counts):
        if count > attached:
            await client.function_delete(f"{_LIBRARY}{count}")


def shortage(attached: int, awaited: int, *, is_remembered: bool) -> str:
    cure = "run `runebus replicas forget`" if is_remembered else "lower --replicas"
    return (
        f"the primary has {attached} of the {awaited} replicas that are waited for, so its partitions are "
        f"paused until another attaches; if one is gone for good, {cure}"
    )
