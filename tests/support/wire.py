"""The bus as an outside client sees it: plain JSON in plain fields, under the documented key names."""

import json

from tests.support.waiting import eventually

COMMANDS = "rb:{match.0}:commands"
LOG = "rb:{match.0}:log"
MATCH = "match.0.k3f9"
ANN, BOB = "player.0.ann", "player.0.bob"
CREATE = {"type": "create_match", "game": "tally", "seats": [ANN, BOB]}


def add(amount=1):
    return {"type": "add", "amount": amount}


def envelope(id, command, actor=ANN, stream=MATCH, **more):
    return json.dumps({"id": id, "stream": stream, "actor": actor, "command": command, **more}).encode()


def stream_key(stream=MATCH, name="stream"):
    return f"rb:{{{stream.rpartition('.')[0]}}}:{name}:{stream}"


async def publish(redis, *payloads):
    """Publish in one transaction, so that they arrive in one batch, and return their records."""
    pipeline = redis.pipeline()
    for payload in payloads:
        pipeline.xadd(COMMANDS, payload if isinstance(payload, dict) else {"json": payload})
    entries = await pipeline.execute()
    await eventually(lambda: redis.xrange(LOG, entries[-1], entries[-1]))
    return [json.loads(fields[b"json"]) for _, fields in await redis.xrange(LOG, entries[0], entries[-1])]


def codes(records):
    return [record["error"]["code"] if "error" in record else "ok" for record in records]


async def stored(redis, stream=MATCH):
    return [json.loads(fields[b"json"]) for _, fields in await redis.xrange(stream_key(stream))]


async def rewrite(redis, key, change):
    """Tamper with a stream: `change` gets each entry's JSON, and returns the new JSON or None to drop it."""
    entries = await redis.xrange(key)
    await redis.delete(key)
    for entry_id, fields in entries:
        if (changed := change(fields[b"json"])) is not None:
            await redis.xadd(key, {**fields, b"json": changed}, id=entry_id)
