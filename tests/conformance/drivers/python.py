"""Drives the Python client. ../README.md has the protocol."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack, aclosing

import msgspec

from runebus.client import InvalidCommand
from runebus.client.gateway import GatewayClient, GatewayUnavailable, Login, OutcomeUnknown, Refused
from runebus.tasks import cancel_all


def say(**line):
    print(json.dumps(msgspec.to_builtins(line)), flush=True)


def described(error):
    match error:
        case OutcomeUnknown():
            return {"code": "outcome_unknown", "id": error.id}
        case Refused() | InvalidCommand():
            return {"code": error.refusal.code}
        case GatewayUnavailable():
            return {"code": "unreachable"}
    return {"code": repr(error)}


class Calls:
    def __init__(self):
        self.stack, self.following = AsyncExitStack(), {}

    async def open(self, url, timeout, login=None, token=None):
        login = login and msgspec.convert(login, Login)
        self.client = await self.stack.enter_async_context(
            GatewayClient(url, login=login, token=token, timeout=timeout, on_login=lambda new: say(login=new))
        )

    async def close(self):
        await cancel_all(self.following.values())
        await self.stack.aclose()

    async def join_as_guest(self):
        return await self.client.join_as_guest()

    async def get(self, path):
        return await self.client.get(path)

    async def send(self, stream, command, **options):
        return await self.client.send(stream, command, **options)

    async def subscribe(self, subscription, stream, after, include, intro):
        async def follow():
            on_intro = (lambda given: say(subscription=subscription, intro=given)) if intro else None
            updates = self.client.follow(stream, after=after, include=include, on_intro=on_intro)
            try:
                async with aclosing(updates):
                    async for update in updates:
                        say(subscription=subscription, update=update)
                        if update.view:
                            update.view.clear()
            except Exception as error:
                say(subscription=subscription, error=described(error))

        self.following[subscription] = asyncio.create_task(follow())

    async def unsubscribe(self, subscription):
        await cancel_all([self.following.pop(subscription)])

    async def answer(self, call, do, **arguments):
        try:
            say(call=call, result=await getattr(self, do)(**arguments))
        except Exception as error:
            say(call=call, error=described(error))


async def main():
    calls = Calls()
    async with asyncio.TaskGroup() as tasks:
        while line := await asyncio.to_thread(sys.stdin.readline):
            tasks.create_task(calls.answer(**json.loads(line)))


asyncio.run(main())
