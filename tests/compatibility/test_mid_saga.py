"""This version finishes the sagas that a release left halfway, and repeats no step."""

import asyncio
import json
from collections import defaultdict

import pytest

from runebus.client import BusClient
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.command_line import ask, cli
from tests.compatibility.driving import MID_SAGA_STORES, every_service
from tests.compatibility.mid_saga_logs import ending, have_settled, logged, times_reached
from tests.compatibility.mid_saga_reactors import command_key
from tests.support.waiting import wait_until

DELIVERIES = ("pull_delivered", "card_upgraded", "cards_sold")
# How the audit's figures of work that is still under way end.
UNSETTLED = ("_in_escrow", "gems_held", "_owed", "_unpaid", "_under_way", "orders_open", "pairings_open")


def steps_by_cause(logs):
    """A reactor's command ids are `NAME:CAUSE#NUMBER`. By `NAME:CAUSE`, what it has sent for each number."""
    steps = defaultdict(dict)
    for record in (record for records in logs.values() for record in records):
        cause, is_step, number = record["id"].partition("#")
        if is_step and not record.get("retry"):
            steps[cause][number] = record["stream"], record["actor"], record["command"]["type"]
    return steps


def endings_in(facts):
    if "endings" in facts:
        return [end for ends in facts["endings"].values() for end in ends]
    # As 0.1.0 wrote them.
    return [
        *(ending(stream_of(player, "album"), kind) for player in facts["orders"] for kind in DELIVERIES),
        *(ending(stream_of(player, "album"), "order_cancelled") for player in facts["unpaid"]),
        *(ending(pairing_of(match), "pairing_settled") for match in facts["resigned"]),
        *(ending(pairing_of(match), "match_voided") for match in facts["voided"]),
    ]


@pytest.mark.parametrize("release", sorted(MID_SAGA_STORES.glob("*/")), ids=lambda folder: folder.name)
def test_every_saga_ends_and_no_step_is_taken_twice(release, url, tmp_path):
    facts = json.loads((release / "facts.json").read_text())
    endings = endings_in(facts)
    cli("restore", release / "store.backup", "--redis", url, "--archive", tmp_path / "archive")
    before = logged(url)
    with every_service("--redis", url):
        wait_for(endings, url)
        wait_until(lambda: end_all_matches(url))
    after = logged(url)

    assert [end for end in endings if times_reached(end, after) != 1] == []
    (report,) = ask("audit", "--grace-seconds", 0, "--redis", url)
    assert (report["figures"]["runes_held"], report["figures"]["runes_in_escrow"]) == (0, 0)
    unsettled = {name: n for name, n in report["figures"].items() if name.endswith(UNSETTLED) and n}
    assert unsettled == {}
    new = [record for log, records in after.items() for record in records[len(before.get(log, ())) :]]
    assert [record for record in new if record.get("error", {}).get("code") == "id_reused"] == []
    # Each reactor answers again the records that it had answered, and must do so under the same ids.
    retries = [record for record in new if record.get("retry")]
    repeated = {(record["id"].partition(":")[0], record["actor"]) for record in retries}
    assert repeated >= {(name, f"service.{name}") for name in ("gacha", "matchmaking", "achievements")}
    answers = {answer for each in facts.get("answers", {}).values() for answer in each}
    assert answers - set(map(command_key, retries)) == set()
    then, now = steps_by_cause(before), steps_by_cause(after)
    assert {cause: now[cause] for cause in then} == then


def wait_for(endings, url):
    """Some wait for an alarm, so a store that has settled may not have reached them all yet."""
    awaited = list(endings)

    def are_reached():
        if have_settled(url):
            logs = logged(url)
            awaited[:] = [end for end in awaited if not times_reached(end, logs)]
        return not awaited

    try:
        wait_until(are_reached)
    except TimeoutError:
        pytest.fail(f"these sagas never ended: {awaited}")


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
