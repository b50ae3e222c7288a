import asyncio
import json

import pytest
from msgspec.structs import replace

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.errors import RunebusError
from runebus.extension.service import Reactor
from runebus.features.gacha.service import gacha_service
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.games import installed_games
from runebus.host.running import hosting
from runebus.operations.dead_letters import dead_letters, find_dead_letter, send_again
from runebus_contracts import gacha
from tests.support import tally
from tests.support.jobs import job_of, jobs_of
from tests.support.processes import json_lines, runebus
from tests.support.waiting import eventually
from tests.support.wire import ANN, CREATE, envelope, publish, stored

MENDED = replace(tally.GAME, decide=lambda state, command, turn: [tally.Added(1, 1)])


async def listed(redis):
    return [letter async for letter in dead_letters(redis)]


async def test_a_retry_makes_a_new_letter_until_the_fault_is_mended_and_then_applies_once(redis, serving):
    crash = envelope("c2", {"type": "crash"})
    async with serving():
        await publish(redis, envelope("c1", CREATE), crash, crash)
        first, second = await listed(redis)
        assert (await send_again(redis, first)).error.code == "internal_error"
    _, third = await listed(redis)

    async with serving([MENDED]):
        outcomes = [await send_again(redis, letter) for letter in (second, third)]
        with pytest.raises(RunebusError, match="somebody else"):
            await send_again(redis, second)

    assert [(record.version, record.retry) for record in outcomes] == [(2, False), (2, True)]
    assert (await listed(redis), len(await stored(redis))) == ([], 2)


@pytest.mark.parametrize(
    ("name", "cause"), [("match.0/1-0", "no dead letter"), ("x", "not a dead letter's name")]
)
async def test_a_wrong_name_is_explained(redis, name, cause):
    with pytest.raises(RunebusError, match=cause):
        await find_dead_letter(redis, name)


async def test_the_commands_list_show_retry_and_drop(url, redis, serving):
    async with serving():
        await publish(redis, envelope("c1", CREATE), envelope("c2", {"type": "crash"}))

    def cli(*arguments, **options):
        return runebus("dead-letters", *arguments, "--redis", url, **options).stdout

    (letter,) = json.loads(cli("list", "--json"))
    assert "ZeroDivisionError: the rules have a bug" in cli("show", letter["name"])
    # The CLI's own worker doesn't have this game.
    refused = runebus("dead-letters", "retry", letter["name"], "--redis", url, status=1)
    assert "would strand live matches" in refused.stderr
    async with serving():
        assert "internal_error" in await asyncio.to_thread(cli, "retry", letter["name"], status=1)
    cli("drop", (await listed(redis))[0].name)
    assert await listed(redis) == []


async def test_a_saga_whose_reactor_crashed_goes_on_when_its_record_is_retried(url, redis, client):
    def broken(record):
        raise KeyError("a bug")

    bus = Bus(url, redis, BusSettings())
    jobs = [job for job in jobs_of(gacha_service(installed_games()), bus) if job.name != "gacha.album"]
    crashing = job_of(bus, Reactor("album", broken, events=[gacha.PullRequested], name="gacha"))
    async with hosting(bus, [*jobs, *jobs_of(LEDGER_SERVICE, bus), crashing]):
        await client.send("album.0.ann", {"type": "open_album"}, actor=ANN)
        assert (
            await client.send("album.0.ann", {"type": "pull", "banner": "standard", "seed": "s"}, actor=ANN)
        ).ok
        await eventually(lambda: listed(redis))

        result = await asyncio.to_thread(runebus, "dead-letters", "retry", "--all", "--json", "--redis", url)

        (delivery,) = await eventually(lambda: client.read("album.0.ann", after=2))
    assert [line["outcome"] for line in json_lines(result.stdout)] == ["accepted"]
    assert (delivery.events[0]["type"], await listed(redis)) == ("pull_delivered", [])
