"""Writes a store that was stopped with every kind of saga at every one of its steps.

The workers and the reactors run in turn, so that each saga moves one step a round. One that takes five steps
is begun anew in each of the last five rounds. The sagas themselves are in sagas/.
"""

import asyncio
import json
from collections import defaultdict

from redis import Redis as BlockingRedis

from runebus.cli.output.logs import configure_logs
from runebus.client import BusClient
from runebus.host.deployment import INFRASTRUCTURE, find_deployment
from runebus.store.connection import connect
from tests.compatibility.command_line import cli
from tests.compatibility.mid_saga_logs import have_settled, logged, times_reached
from tests.compatibility.mid_saga_reactors import caught_answers
from tests.compatibility.mid_saga_turns import Turns
from tests.compatibility.sagas import friends, matches, rewards, shop, tournaments
from tests.compatibility.sagas.content import Content
from tests.compatibility.sagas.stage import Stage
from tests.compatibility.store import insist_on_anonymous, let_expire
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import wait_until

# For each function that prepares a saga, how many steps that takes.
STEPS = shop.STEPS | matches.STEPS | friends.STEPS | rewards.STEPS | tournaments.STEPS


def write_mid_saga_store(folder, url, scratch):
    # The turns are taken in this process.
    configure_logs("warning")
    deployment = find_deployment()
    content = Content(url, scratch / "mid-saga-drafts")
    content.publish_all()
    with until_ready(
        *RUNEBUS, "serve", *deployment.services, "--redis", url, "--log-level", "warning"
    ) as server:
        sagas = asyncio.run(_prepare(url, content))
        wait_until(lambda: have_settled(url, but=INFRASTRUCTURE))
        server.terminate()
        server.wait()
    before = logged(url)
    answers = asyncio.run(_stop_in_the_middle(url, deployment, sagas))
    _insist_on_every_step(sagas, before, logged(url))

    endings = {name: [end for saga in each for end in saga.ends] for name, each in sagas.items()}
    (folder / "facts.json").write_text(json.dumps({"endings": endings, "answers": answers}, indent=1) + "\n")
    with BlockingRedis.from_url(url) as redis:
        let_expire(redis)
    cli("backup", folder / "store.backup", "--redis", url)
    insist_on_anonymous(folder.iterdir(), scratch)


async def _prepare(url, content):
    """By name, one saga for each of its steps, the oldest first."""
    async with BusClient(url, timeout=60) as client:
        stage = Stage(client, content)

        async def one_for_each_step(prepare):
            return prepare.__name__, [await prepare(stage) for _ in range(STEPS[prepare])]

        return dict(await asyncio.gather(*map(one_for_each_step, STEPS)))


async def _stop_in_the_middle(url, deployment, sagas):
    waves = defaultdict(list)
    for each in sagas.values():
        for rounds_left, saga in enumerate(reversed(each)):
            waves[rounds_left] += saga.begins
    async with connect(url) as redis:
        turns = await Turns.open(url, redis, deployment)
        for rounds_left in sorted(waves, reverse=True):
            earlier = await turns.cursors()
            await turns.of_reactors()
            for key, fields in waves[rounds_left]:
                await redis.xadd(key, fields)
            await turns.of_workers()
        answers = await caught_answers(redis, deployment, earlier, await turns.cursors())
        # As if each reactor had been killed after it published, and before it moved its cursor.
        await turns.move_back(earlier)
        return answers


def _insist_on_every_step(sagas, before, after):
    """The oldest of a kind has come to its end, and the newest hasn't. The others are a step apart."""
    faults = []
    for name, each in sagas.items():
        oldest, newest = each[0].ends + each[0].passes, each[-1].ends + each[-1].passes
        if early := [end for saga in each for end in saga.ends if times_reached(end, before)]:
            faults.append(f"{name} had reached {early[0]} before it began")
        if missed := [end for end in oldest if not times_reached(end, after)]:
            faults.append(f"{name} hasn't reached {missed} in {len(each)} steps")
        if all(times_reached(end, after) for end in newest):
            faults.append(f"{name} ends in its first step, so it can't be stopped in the middle")
    if faults:
        raise SystemExit("\n".join(faults))
