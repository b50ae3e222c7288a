"""This version finishes the sagas that a release left halfway, and repeats no step."""

import asyncio
import json
from collections import defaultdict

import pytest
from redis import Redis

from runebus.client import BusClient
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.command_line import ask, cli
from tests.compatibility.driving import MID_SAGA_STORES, event_in, every_service
from tests.support.processes import json_lines
from tests.support.waiting import wait_until

DELIVERIES = ("pull_delivered", "card_upgraded", "cards_sold")


def logged(url):
    """By partition, its log's records, with those that have gone to the archive."""
    with Redis.from_url(url, decode_responses=True) as redis:
        partitions = [key.removeprefix("rb:{").removesuffix("}:log") for key in redis.scan_iter("rb:{*}:log")]
    logs = {each: cli("archive", "log", each, "--redis", url) for each in partitions}
    return {each: [entry["record"] for entry in json_lines(text)] for each, text in logs.items()}


def steps_by_cause(logs):
    """A reactor's command ids are `NAME:CAUSE#NUMBER`. By `NAME:CAUSE`, what it has sent for each number."""
    steps = defaultdict(dict)
    for record in (record for records in logs.values() for record in records):
        cause, is_step, number = record["id"].partition("#")
        if is_step and not record.get("retry"):
            steps[cause][number] = record["stream"], record["actor"], record["command"]["type"]
    return steps


def have_settled(url):
    (status,) = ask("status", "--redis", url)
    return not any(duty["backlog"] for duty in status["duties"])


@pytest.mark.parametrize("release", sorted(MID_SAGA_STORES.glob("*/")), ids=lambda folder: folder.name)
def test_every_saga_ends_and_no_step_is_taken_twice(release, url, tmp_path):
    facts = json.loads((release / "facts.json").read_text())
    cli("restore", release / "store.backup", "--redis", url, "--archive", tmp_path / "archive")
    before = logged(url)
    with every_service("--redis", url):
        asyncio.run(sagas_end(url, facts))
        wait_until(lambda: end_all_matches(url))
    after = logged(url)

    (report,) = ask("audit", "--grace-seconds", 0, "--redis", url)
    assert (report["figures"]["runes_held"], report["figures"]["runes_in_escrow"]) == (0, 0)
    new = [record for log, records in after.items() for record in records[len(before.get(log, ())) :]]
    assert [record for record in new if record.get("error", {}).get("code") == "id_reused"] == []
    # Each reactor answers again the records that it had answered, and must do so under the same ids.
    repeated = {(record["id"].partition(":")[0], record["actor"]) for record in new if record.get("retry")}
    assert repeated >= {(name, f"service.{name}") for name in ("gacha", "matchmaking", "achievements")}
    then, now = steps_by_cause(before), steps_by_cause(after)
    assert {cause: now[cause] for cause in then} == then


async def sagas_end(url, facts):
    async with BusClient(url, timeout=60) as client:

        async def count(stream, kind):
            await event_in(client, stream, kind)
            return sum(event["type"] == kind for each in await client.read(stream) for event in each.events)

        for player in facts["orders"]:
            assert [await count(stream_of(player, "album"), kind) for kind in DELIVERIES] == [1, 1, 1]
        for player in facts["unpaid"]:
            assert await count(stream_of(player, "album"), "order_cancelled") == 1
        for match in facts["resigned"]:
            assert await count(pairing_of(match), "pairing_settled") == 1
        for match in facts["voided"]:
            assert await count(pairing_of(match), "match_voided") == 1


def end_all_matches(url):
    """Says whether none was left, and no saga is on its way to one."""
    (queues,) = ask("queue", "list", "--redis", url)
    is_quiet = have_settled(url) and not any(queue["waiting"] for queue in queues)
    (running,) = ask("matches", "--status", "running", "--limit", 1000, "--redis", url)

    async def abort():
        async with BusClient(url, timeout=60) as client:
            for match in running:
                await client.send(match["stream"], {"type": "abort_match", "reason": "a test"})

    asyncio.run(abort())
    return is_quiet and not running and have_settled(url)
