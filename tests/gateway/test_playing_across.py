"""The Python client plays the Node client through real sockets, while gateways are killed and restarted."""

import asyncio
import json
import random
from contextlib import AsyncExitStack, ExitStack, aclosing
from pathlib import Path

import msgspec
import pytest

from runebus.client.gateway import GatewayClient
from runebus.host.games import installed_games
from runebus_domain.kernel.opening import seats_wanted
from tests.support.gateway import gateway_process, new_login
from tests.support.node import node
from tests.support.server import free_port
from tests.support.waiting import eventually

# Random play may wander, so after this many versions a seat resigns.
PATIENCE = 150


def fill(template, dice):
    picks = []
    while len(picks) < template.most:
        left = float("inf") if template.budget is None else template.budget - sum(pick.cost for pick in picks)
        taken = {pick.group for pick in picks} - {None}
        if not (
            options := [each for each in template.options if each.cost <= left and each.group not in taken]
        ):
            break
        picks.append(dice.choice(options))
    return {**template.command, template.field: [pick.value for pick in picks]}


async def python_player(url, login, stream, may_go_on):
    """After its first move it waits for `may_go_on`, so that no match is over before the kill."""
    dice, versions, accepted = random.Random(7), [], []
    async with (
        GatewayClient(url, login=login, timeout=100) as client,
        aclosing(client.follow(stream, after=0, include=["view", "moves"])) as updates,
    ):
        async for update in updates:
            versions.append(update.version)
            if update.match.finished:
                return {
                    "versions": versions,
                    "accepted": accepted,
                    "ranks": list(update.match.finished.ranks),
                }
            if update.match.seat in update.waiting and update.version >= max(accepted, default=0):
                if accepted:
                    await may_go_on.wait()
                listed = [move for move in update.moves if move["type"] not in ("undo", "redo", "resign")]
                move = dice.choice([*listed, *(fill(template, dice) for template in update.templates)])
                outcome = await client.send(stream, {"type": "resign"} if update.version > PATIENCE else move)
                if outcome.error is None:
                    accepted.append(outcome.version)
    return None


async def node_player(stack, url, login, stream):
    settings = {"url": url, "login": login, "stream": stream, "patience": PATIENCE}
    script = Path(__file__).with_name("player.mjs")
    process = await asyncio.create_subprocess_exec(
        *node(), script, msgspec.json.encode(settings), stdout=asyncio.subprocess.PIPE
    )
    stack.callback(lambda: process.returncode is None and process.kill())
    return json.loads((await process.communicate())[0])


@pytest.mark.long
async def test_the_two_clients_play_every_game_on_two_gateways_that_are_killed(url, client, gateway, matches):
    ports, may_go_on = (free_port(), free_port()), asyncio.Event()
    python_url, node_url = (f"http://127.0.0.1:{port}" for port in ports)

    async def start_gateways(stack):
        starting = (asyncio.to_thread(stack.enter_context, gateway_process(url, port=port)) for port in ports)
        await asyncio.gather(*starting)

    async def versions():
        return [len(await client.read(stream)) for stream in duels]

    async def all_have_moved():
        return min(await versions()) > 1

    async with AsyncExitStack() as stack, asyncio.TaskGroup() as tasks:
        duels = {}
        with ExitStack() as first_life:
            await start_gateways(first_life)
            for name, game in installed_games().items():
                assert seats_wanted(game, None) == 2
                ann, bob = await new_login(gateway), await new_login(gateway)
                stream = await client.create_match(name, [ann.account.actor, bob.account.actor])
                duels[stream] = (
                    (ann, tasks.create_task(python_player(python_url, ann, stream, may_go_on))),
                    (bob, tasks.create_task(node_player(stack, node_url, bob, stream))),
                )
            await eventually(all_have_moved)
            may_go_on.set()
            await asyncio.sleep(0.02)
        at_the_kill = await versions()
        await start_gateways(stack)

    assert sum(await versions()) > sum(at_the_kill)
    for stream, players in duels.items():
        records = await client.read(stream)
        for login, task in players:
            assert task.result() == {
                "versions": [record.version for record in records],
                "accepted": [record.version for record in records if record.actor == login.account.actor],
                "ranks": records[-1].events[-1]["ranks"],
            }
