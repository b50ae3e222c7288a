"""`status`, the console's route and the metrics give one verdict."""

import asyncio
import json

import httpx
import pytest

from runebus.operations import processes
from runebus.operations.processes import announcing
from runebus.operations.status import read_status
from tests.operations.test_status import samples
from tests.support.gateway import bearer, gateway_on, gateway_process, new_login
from tests.support.jobs import FEATURES
from tests.support.processes import RUNEBUS, runebus, until_ready
from tests.support.waiting import PATIENCE_SECONDS, eventually
from tests.support.wire import ANN, COMMANDS, CREATE, envelope, publish


def causes(status):
    return [(problem.cause, problem.service) for problem in status.problems]


@pytest.fixture
def quick_heartbeats(monkeypatch):
    monkeypatch.setattr(processes, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(processes, "UNHEALTHY_SECONDS", 0.1)


@pytest.mark.long
async def test_all_three_name_a_service_that_never_started_or_was_killed(url, redis):
    left_out = {*FEATURES, "analytics", "archive"} - {"ledger"}
    without = [word for name in sorted(left_out) for word in ("--without", name)]
    async with gateway_on(url, redis) as own:
        operator = bearer(await new_login(own, "operator"))

    async def verdicts(gateway):
        answer = httpx.get(f"{gateway.url}/v1/operator/status", headers=operator, timeout=PATIENCE_SECONDS)
        console = answer.json()
        command = runebus("status", "--check", "--json", "--redis", url, status=int(not console["ok"]))
        assert json.loads(command.stdout)["problems"] == console["problems"]
        alerts = [key[1:] for key in await samples(redis) if key[0] == "runebus_problem"]
        assert alerts == [(each["cause"], each["service"]) for each in console["problems"]]
        return [each["message"] for each in console["problems"]]

    with gateway_process(url, *without, command=("serve", "gateway", "match")) as gateway:
        assert await verdicts(gateway) == ["ledger isn't running"]
        with until_ready(*RUNEBUS, "serve", "ledger", "--redis", url, *without):
            assert await verdicts(gateway) == []

        async def is_missed():
            return not (await read_status(redis)).ok

        await eventually(is_missed)
        assert await verdicts(gateway) == ["ledger isn't running"]


async def test_a_store_with_no_gateway_needs_attention(redis):
    async with announcing(redis, lambda: {"match": True}, ["match", "gateway"]):
        assert causes(await read_status(redis)) == [("down", "gateway")]
        async with announcing(redis, lambda: {"gateway": True}, ["match", "gateway"]):
            assert (await read_status(redis)).ok
        assert causes(await read_status(redis)) == [("down", "gateway")]


async def test_a_service_that_stays_unhealthy_is_named_until_it_recovers(redis, quick_heartbeats):
    health = {"match": False}

    async def becomes(wanted):
        return causes(await read_status(redis)) == wanted

    async with announcing(redis, lambda: health, ["match"]):
        await eventually(lambda: becomes([("unhealthy", "match")]))
        health["match"] = True
        await eventually(lambda: becomes([]))


async def test_waiting_work_is_a_problem_only_of_a_service_that_runs(redis, serving):
    async with serving():
        await publish(redis, envelope("c1", CREATE))
    await redis.xadd(COMMANDS, {"json": envelope("c2", CREATE)})
    await asyncio.sleep(0.02)

    async with announcing(redis, lambda: {"match": True}, ["match"]):
        assert causes(await read_status(redis, 0.01)) == [("lagging", "match"), ("stuck", "match")]
    async with announcing(redis, lambda: {"gateway": True}, ["match"]):
        assert causes(await read_status(redis, 0.01)) == [("down", "match")]
    async with announcing(redis, lambda: {"gateway": True}, []):
        assert (await read_status(redis, 0.01)).ok


async def test_a_dead_letter_names_its_service(redis, worker):
    await publish(redis, envelope("c1", CREATE), envelope("c2", {"type": "crash"}, ANN))

    assert [problem.message for problem in (await read_status(redis)).problems] == ["match has 1 dead letter"]
