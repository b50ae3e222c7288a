"""All that Runebus does for examples/clans, which is installed beside the wheel in `folder/env`."""

import asyncio
import json
import re
import subprocess
from contextlib import aclosing

import httpx
import pytest

from runebus.client import BusClient, Refused
from runebus.client.gateway import GatewayClient
from runebus_contracts.players import stream_of
from tests.support.processes import ROOT, until_ready
from tests.support.server import OwnServer
from tests.support.waiting import eventually

QUICK_ARCHIVE = ("--retain-seconds", 1, "--sweep-seconds", 0.2)
SIMULATION = """
from runebus.testing import SimulatedBus
# Its scenes are drawn among those of every installed service.
for seed in range(10):
    bus = SimulatedBus(seed=seed)
    assert bus.play_scenes(12) == []
    if bus.streams("clan"):
        break
print(len(bus.streams("clan")))
"""


class Installed:
    def __init__(self, folder, *store):
        self.folder, self.store = folder, store
        self.program = folder / "env/bin/runebus"

    async def run(self, *command, status=0):
        options = {"cwd": self.folder, "capture_output": True, "text": True}
        result = await asyncio.to_thread(subprocess.run, [*map(str, command)], **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    async def text(self, *arguments, status=0):
        return await self.run(self.program, *arguments, *self.store, status=status)

    async def json(self, *arguments, status=0):
        return json.loads(await self.text(*arguments, "--json", status=status))


async def check_clans(folder):
    installed = Installed(folder, "--data", folder / "data")
    with until_ready(installed.program, "up", *installed.store, "--port", 0, *QUICK_ARCHIVE) as up:
        url = re.search(r"http=(\S+)", up.ready)[1]
        async with GatewayClient(url) as ann, GatewayClient(url) as bob:
            await ann.join_as_guest()
            await bob.join_as_guest()
            clan, match = await reached_through_the_gateway(url, ann, bob)
            ended = await archived(installed, bob)
            await asyncio.gather(
                listed(installed, clan),
                traced(installed, match),
                shown_in_status(installed),
                queried(installed, clan, match),
                described(installed),
                simulated(installed),
            )
            await installed.text("backup", "backup")
        up.terminate()
        up.wait()
    with OwnServer(folder / "second") as server:
        restored = Installed(folder, "--redis", server.url)
        await restored.text("restore", "backup", "--archive", folder / "second-archive")
        await asyncio.gather(listed(restored, clan), traced_to_its_end(restored, ended), audited(restored))
        await audit_can_fail(restored, server.url, clan)


async def next_event(updates, type):
    async with asyncio.timeout(120):
        async for update in updates:
            if found := [event for event in update.events if event["type"] == type]:
                return found[0]
    raise AssertionError(f"the subscription ended before {type}")


async def first_event(client, stream, type):
    async with aclosing(client.follow(stream, after=0)) as updates:
        return await next_event(updates, type)


async def found(client, name):
    clan = (await client.send("clan", {"type": "found", "name": name})).stream

    async def is_listed():
        return clan in [each["clan"] for each in await client.get("/v1/clans")]

    await eventually(is_listed)
    return clan


async def reached_through_the_gateway(url, ann, bob):
    clan = await found(ann, " Red  Wolves ")
    async with aclosing(ann.follow(clan, after=0)) as updates:
        await next_event(updates, "member_admitted")
        await ann.send("profile", {"type": "invite", "game": "race"})
        code = (await first_event(ann, "profile", "ticket_issued"))["code"]
        await bob.send("profile", {"type": "accept_invitation", "code": code})
        match = (await first_event(bob, "profile", "ticket_matched"))["match"]
        await bob.send(match, {"type": "resign"})
        assert (await next_event(updates, "win_added"))["match"] == match
    assert await ann.get("/v1/clans") == [{"clan": clan, "name": "Red Wolves", "members": 1, "wins": 1}]

    for private in (clan, stream_of(ann.login.account.actor, "membership")):
        with pytest.raises(Refused) as refused:
            await bob.get(f"/v1/streams/{private}", include="view")
        assert refused.value.refusal.code == "forbidden"
    forged = await bob.send(clan, {"type": "remove", "player": ann.login.account.actor})
    assert forged.error.code == "forbidden"

    for name in ("play.js", "clans.js"):
        source = ROOT / "examples/clans/src/clans/web" / name
        assert httpx.get(f"{url}/ui/services/clans/{name}").text == source.read_text()
    return clan, match


async def archived(installed, bob):
    clan = await found(bob, "Brief")
    assert (await bob.send("membership", {"type": "leave"})).error is None

    async def is_archived():
        partitions = (await installed.json("archive", "status"))["partitions"]
        return [each["streams_archived"] for each in partitions if each["partition"] == "clan.0"] == [1]

    await eventually(is_archived)
    return clan


async def listed(installed, clan):
    assert await installed.json("clans") == [{"clan": clan, "name": "Red Wolves", "members": 1, "wins": 1}]


async def traced(installed, match):
    assert re.search("match_finished.*win_recorded.*win_added", await installed.text("trace", match), re.S)


async def traced_to_its_end(installed, clan):
    assert re.search("left.*clan_ended.*released", await installed.text("trace", clan), re.S)


async def shown_in_status(installed):
    status = await installed.json("status")
    assert "clans" in [service["name"] for service in status["services"]]
    assert {"clans.clan", "clans.profile"} <= {job["duty"] for job in status["duties"]}


async def queried(installed, clan, match):
    """The demo's ladder duel was won before the service was installed."""
    query = "SELECT match = '{}' AS is_new, clan FROM clan_wins ORDER BY time"
    rows = await installed.text("sql", query.format(match), "--json")
    assert json.loads(rows) == [{"is_new": False, "clan": None}, {"is_new": True, "clan": clan}]


async def described(installed):
    await installed.run(installed.program, "contracts", "described")
    contracts = installed.folder / "described/contracts"
    assert "/v1/clans" in json.loads((contracts / "openapi.json").read_text())["paths"]
    assert '"found"' in (contracts / "schemas/clan.commands.json").read_text()
    assert "win_recorded" in (contracts / "asyncapi.json").read_text()


async def simulated(installed):
    assert int(await installed.run(installed.folder / "env/bin/python", "-c", SIMULATION)) > 0


async def audited(installed):
    report = await installed.json("audit", "--grace-seconds", 0)
    assert report["ok"]
    assert (report["figures"]["clan_members"], report["figures"]["clan_wins"]) == (1, 1)


async def audit_can_fail(installed, url, clan):
    win = {"type": "add_win", "player": "player.0.nobody", "match": "match.0.never"}
    with until_ready(installed.program, "serve", "clans", *installed.store):
        async with BusClient(url, timeout=120) as bus:
            assert (await bus.send(clan, win, actor="service.clans")).ok
    report = await installed.json("audit", "--grace-seconds", 0, status=1)
    assert [each["where"] for each in report["differences"]] == ["player.0.nobody"]
