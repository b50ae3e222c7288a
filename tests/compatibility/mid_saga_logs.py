"""Reads from a store's logs how far its sagas have come."""

import time

from redis import Redis

from tests.compatibility.command_line import ask, cli
from tests.support.processes import json_lines


def logged(url):
    """By partition, its log's records, with those that have gone to the archive."""
    with Redis.from_url(url, decode_responses=True) as redis:
        partitions = [key.removeprefix("rb:{").removesuffix("}:log") for key in redis.scan_iter("rb:{*}:log")]
    logs = {each: cli("archive", "log", each, "--redis", url) for each in partitions}
    return {each: [entry["record"] for entry in json_lines(text)] for each, text in logs.items()}


def ending(stream, *types, **fields):
    """An event of any of these types that has these fields. A kind stands for all its streams."""
    return {"stream": stream, "type": "|".join(types), **fields}


def times_reached(end, logs):
    fields = dict(end)
    stream, types = fields.pop("stream"), fields.pop("type").split("|")
    kind = stream.partition(".")[0]
    return sum(
        event["type"] in types and fields.items() <= event.items()
        for partition, records in logs.items()
        if partition.startswith(f"{kind}.")
        for record in records
        if stream in (record["stream"], kind) and not record.get("retry")
        for event in record.get("events", ())
    )


def have_settled(url, *, but=()):
    """`but` names services that aren't running."""
    before = _last_entries(url)
    # Asking is costly, and would slow down what it waits for.
    time.sleep(0.1)
    if _last_entries(url) != before:
        return False
    (status,) = ask("status", "--redis", url)
    duties = [each for each in status["duties"] if each["duty"].partition(".")[0] not in but]
    # `status` looks at one duty after another, so it can miss a saga that moves meanwhile.
    return not any(duty["backlog"] for duty in duties) and _last_entries(url) == before


def _last_entries(url):
    with Redis.from_url(url) as redis:
        keys = redis.keys("rb:{*}:commands") + redis.keys("rb:{*}:log")
        return {key: redis.xinfo_stream(key)["last-generated-id"] for key in keys}
