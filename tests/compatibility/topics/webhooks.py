"""A webhook that has failed, delivered and had its secret replaced.

Its stored URL is that of a mock on loopback which is gone. So its outbox is left empty, it asks only for an
event that nothing but a new gift makes, and `carry_on` points it at a new mock before it makes one.
"""

import json

from redis.asyncio import Redis

from runebus.features.webhooks.endpoints import ENDPOINTS
from tests.support.receiver import OK, answer, receiving
from tests.support.waiting import eventually


async def live_through(stage):
    async with receiving() as receiver:
        receiver.reply = answer(500)
        added = await stage.operate("webhooks", "add", receiver.url, "--events", "gift_created")
        await _create_gift(stage, "announced")
        await eventually(lambda: receiver.requests)
        receiver.reply = OK

        async def is_emptied():
            (status,) = (await stage.ask("webhooks", "list"))["webhooks"]
            return (status["delivered"], status["waiting"]) == (1, 0)

        await eventually(is_emptied)
    rotated = await stage.operate("webhooks", "rotate", added["id"])
    return {"id": added["id"], "secret": rotated["secret"]}


def questions(cast, facts):
    return [("webhooks", "list"), ("webhooks", "failures", facts["id"])]


async def carry_on(stage, facts):
    async with receiving() as receiver, Redis.from_url(stage.url) as redis:
        # No command changes a URL.
        stored = json.loads(await redis.hget(ENDPOINTS, facts["id"]))
        await redis.hset(ENDPOINTS, facts["id"], json.dumps(stored | {"url": receiver.url}))
        gift = await _create_gift(stage, "later")
        (message,) = (await receiver.messages(facts["secret"], 1)).values()
        await stage.operate("webhooks", "remove", facts["id"])
    assert (message["type"], message["data"]["stream"]) == ("gift_created", gift.stream)


async def _create_gift(stage, name):
    return await stage.send(
        f"gift.0.{name}", "create_gift", bundle={"currencies": {"gems": 1}}, reason="a test"
    )
