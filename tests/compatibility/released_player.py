"""Run by 0.1.0's interpreter: two guests play ElementarClash through the gateway at the URL that is given."""

import asyncio
import json
import random
import sys
from contextlib import aclosing

import runebus
from runebus.client.gateway import GatewayClient

MOVES = 30
INCLUDE = ["view", "moves", "text", "previews"]


async def play(url, chance):
    async with GatewayClient(url) as client:
        await client.join_as_guest()
        queued = await client.send("profile", {"type": "join_queue", "game": "elementar", "seats": 2})
        async with aclosing(client.follow("profile", after=queued.version)) as updates:
            async for update in updates:
                if found := [event["match"] for event in update.events if event["type"] == "ticket_matched"]:
                    break
        versions = []
        async with aclosing(client.follow(found[0], after=0, include=INCLUDE)) as updates:
            async for update in updates:
                versions.append(update.version)
                assert update.view["units"]
                assert update.text
                assert None not in (update.narration, update.previews, update.templates)
                if update.match.finished:
                    return {"versions": versions, "reason": update.match.finished.reason}
                if update.match.seat in update.waiting:
                    own = [move for move in update.moves if move["type"] not in ("undo", "redo", "resign")]
                    move = chance.choice(own) if update.version < MOVES else {"type": "resign"}
                    assert (await client.send(found[0], move)).error is None
    return None


async def main(url):
    seats = await asyncio.gather(*(play(url, random.Random(seed)) for seed in range(2)))
    print(json.dumps({"package": runebus.__file__, "seats": seats}))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
