"""Plays one scenario. Each step of scenarios.toml is a method of `Run`."""

import asyncio
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

import msgspec
from websockets.asyncio.client import connect

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.gateway.gateway import open_gateway
from runebus.gateway.settings import GatewaySettings
from runebus.host.deployment import Deployment
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus_domain.games import race
from tests.conformance import notes
from tests.conformance.proxy import Proxy, as_changed, fits
from tests.support.gateway import (
    UNHURRIED,
    bearer,
    gateway_process,
    http_client,
    listening,
    new_login,
    talking,
)
from tests.support.jobs import jobs_of
from tests.support.waiting import PATIENCE_SECONDS, eventually

GAMES = {"notes": notes.GAME, "race": race.GAME}
COMPARED = ("version", "events", "view", "moves", "waiting")


async def play(scenario, driver, url, redis, bus_client):
    async with AsyncExitStack() as stack:
        run = Run(driver, url, redis, bus_client, stack)
        await run.begin(scenario)
        for number, step in enumerate([*scenario["steps"], {"do": "check", "stored": scenario["stored"]}], 1):
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    await getattr(run, step["do"])(**{name: step[name] for name in step.keys() - {"do"}})
            except Exception as error:
                error.add_note(f"At step {number}: {step}")
                for source, lines in (("proxy", run.proxy.seen), ("driver", driver.said)):
                    error.add_note("\n".join(f"{source}: {line!s:.300}" for line in lines[-15:]))
                raise


class Run:
    def __init__(self, driver, url, redis, bus_client, stack):
        self.driver, self.url, self.store, self.stack = driver, url, bus_client, stack
        self.bus = Bus(url, redis, BusSettings())
        self.proxy = Proxy()
        self.calls, self.outcomes, self.subscriptions = {}, {}, {}
        self.found = -1

    async def begin(self, scenario):
        enter = self.stack.enter_async_context
        self.worker, self.crowd = await enter(AsyncExitStack()), await enter(AsyncExitStack())
        await self.start_worker()
        self.gateway = await enter(self._gateway(**scenario.get("gateway", {})))
        self.address = await enter(listening(self.gateway))
        await enter(self.proxy)
        await self.start_gateway()
        if scenario.get("own_process"):
            self.process = await asyncio.to_thread(self.stack.enter_context, gateway_process(self.url))
            self.proxy.port = urlsplit(self.process.url).port
        self.proxy.adds_unknowns = scenario.get("unknowns", False)

        self.driver.said.clear()
        self.stack.push_async_callback(lambda: asyncio.wait_for(self.driver.ask("close"), PATIENCE_SECONDS))
        await self.driver.ask("open", url=self.proxy.url, timeout=PATIENCE_SECONDS)
        self.actor = (await self.driver.ask("join_as_guest"))["account"]["actor"]
        self.rival = (await new_login(self.gateway)).account.actor
        self.stream = await self.store.create_match(scenario.get("game", "notes"), [self.actor, self.rival])

    def _gateway(self, **settings):
        deployment = Deployment([match_service(GAMES)], GAMES)
        return open_gateway(self.bus, GatewaySettings(**UNHURRIED | settings), deployment)

    async def _login(self, seconds=None):
        logins = self.gateway.logins
        return await logins.begin(await logins.directory.get(self.actor), seconds)

    # What the client's caller does and sees.

    async def reopen_with_expired_token(self, refreshable=True):
        login = msgspec.to_builtins(await self._login(-60))
        await self.driver.ask("close")
        self.driver.said.clear()
        given = {"login": login} if refreshable else {"token": login["token"]}
        await self.driver.ask("open", url=self.proxy.url, timeout=PATIENCE_SECONDS, **given)

    async def subscribe(self, name="main", stream=None, after=0, include=("view", "moves"), intro=False):
        self.subscriptions[name] = after, include
        asked = {"stream": stream or self.stream, "after": after, "include": include, "intro": intro}
        await self.driver.ask("subscribe", subscription=name, **asked)

    async def unsubscribe(self, name="main"):
        await self.caught_up(name)
        await self.driver.ask("unsubscribe", subscription=name)
        del self.subscriptions[name]

    async def send(self, name, command=None, padding=0, **options):
        """By default it writes a note under its own name."""
        command = command or {"type": "write", "key": name, "text": "x" * padding}
        self.calls[name] = self.driver.start("send", stream=self.stream, command=command, **options)

    async def get(self, name, path):
        self.calls[name] = self.driver.start("get", path=path)

    async def gives(self, name, **expected):
        answer = await self.driver.answer(self.calls[name])
        assert fits(answer, expected), answer
        if fits(answer, {"result": {"id": "*", "error": False}}):
            self.outcomes[name] = answer["result"]

    async def caught_up(self, name="main"):
        """The caller has had each version once, in order, and as the gateway gives it whole over HTTP."""
        after, include = self.subscriptions[name]
        last = len(await self.store.read(self.stream))
        await eventually(lambda: any(each["version"] >= last for each in self.driver.told("update", name)))
        seen, truth = self.driver.told("update", name), []
        assert [update["version"] for update in seen] == list(range(after + 1, last + 1))
        headers = bearer(await self._login(600))
        async with http_client(self.gateway) as http:
            while len(truth) < len(seen):
                query = {"after": after + len(truth), "include": include}
                page = await http.get(f"/v1/streams/{self.stream}/updates", params=query, headers=headers)
                if page.status_code == 429:
                    await asyncio.sleep(page.json()["retry_after"])
                else:
                    truth += page.json()["updates"]
        for update, whole in zip(seen, truth, strict=True):
            if self.proxy.adds_unknowns:
                whole["events"] = as_changed(whole["events"])
            assert [update.get(part) for part in COMPARED] == [whole.get(part) for part in COMPARED]
            assert "match" not in whole or update["match"]["seats"] == whole["match"]["seats"]

    async def ends(self, code, name="main"):
        errors = await eventually(lambda: self.driver.told("error", name))
        assert [error["code"] for error in errors] == [code]
        del self.subscriptions[name]

    async def told(self, what, times, name=None, like="*"):
        await eventually(lambda: len(self.driver.told(what, name)) >= times)
        assert [fits(each, like) for each in self.driver.told(what, name)] == [True] * times

    # What happens to it.

    async def rival_sends(self, commands):
        for command in commands:
            assert (await self.store.send(self.stream, command, actor=self.rival)).ok

    async def lose(self, message, cut=False):
        self.proxy.losses.append({"message": message, "cut": cut})

    async def stop_losing(self):
        self.proxy.losses.clear()

    async def cut(self):
        await self.proxy.cut()

    async def kill_gateway(self):
        self.process.kill()
        assert await asyncio.to_thread(self.process.wait) == -9

    async def start_gateway(self):
        self.proxy.port = urlsplit(self.address).port

    async def stop_worker(self):
        await self.worker.aclose()

    async def start_worker(self):
        await self.worker.enter_async_context(hosting(self.bus, jobs_of(match_service(GAMES), self.bus)))

    async def take_a_socket(self):
        await self.crowd.enter_async_context(connect(f"ws{self.address[4:]}/v1/socket", proxy=None))

    async def follow_another_match(self):
        other = await self.store.create_match("notes", [self.rival, self.actor])
        talk = await self.crowd.enter_async_context(talking(self.gateway, await new_login(self.gateway)))
        assert (await talk.ask("subscribe", subscription=1, stream=other))["type"] == "subscribed"

    async def make_room(self):
        await self.crowd.aclose()

    async def stall_until_dropped(self):
        self.proxy.is_reading.clear()
        while self.gateway.presence._visits:
            await self.rival_sends([{"type": "shout", "length": 50_000}])
        self.proxy.is_reading.set()

    async def suspend(self):
        await self.gateway.logins.directory.set_suspended(self.actor, True)

    # The proof that it happened.

    async def wire(self, message, waited=False):
        """Waits for a message that comes after the one that the last `wire` found."""
        seen, before = self.proxy.seen, self.found
        self.found, *_ = await eventually(
            lambda: [at for at in range(before + 1, len(seen)) if fits(seen[at], message)]
        )
        if waited:
            assert seen[self.found]["time"] - seen[before]["time"] > 0.9 * seen[before]["retry_after"]

    async def count(self, message, times):
        assert sum(fits(each, message) for each in self.proxy.seen) == times

    async def check(self, stored):
        """The store has these of the client's commands and no others, where their outcomes said."""
        records = [record for record in await self.store.read(self.stream) if record.actor == self.actor]
        assert sorted((self.outcomes[name]["version"], self.outcomes[name]["id"]) for name in stored) == [
            (record.version, record.id) for record in records
        ]
        for name in self.subscriptions:
            await self.caught_up(name)
            assert self.driver.told("error", name) == []
