"""replay, watch, matches, fork and audit."""

import asyncio
import json

import pytest
from structlog.testing import capture_logs

from runebus.bus.partitions import ensure_partitions
from runebus.host.games import find_game
from runebus.matches.finding import MatchFilter, MatchFinder
from runebus.matches.listing import newest_matches
from tests.support.processes import RUNEBUS, json_lines, runebus
from tests.support.server import free_port
from tests.support.wire import ANN, BOB, CREATE, rewrite, stream_key


async def test_replay_tells_each_step_and_draws_the_last_board(cli, duel):
    text = cli("replay", duel).stdout
    assert f"3  {ANN}  undo (version 2)\n      Undone: A1 moves from (0, 0) to (2, 0)" in text
    assert text.count("ELEMENTARCLASH") == 1
    assert cli("replay", duel, "--boards", "--at", 3).stdout.count("ELEMENTARCLASH") == 3


async def test_replay_gives_the_state_of_every_version_as_json(cli, duel):
    steps = json_lines(cli("replay", duel, "--json").stdout)
    assert [step["version"] for step in steps] == [1, 2, 3, 4]
    assert [step["state"]["units"]["A1"]["at"] for step in steps] == [[0, 0], [2, 0], [0, 0], [0, 0]]
    assert json.loads(cli("replay", duel, "--json", "--at", 2).stdout) == steps[1]["state"]


async def test_a_seats_replay_has_neither_commands_nor_the_seed(cli, duel):
    first = json_lines(cli("replay", duel, "--json", "--seat", 1).stdout)[0]
    assert (set(first), first["events"][0]["seed"]) == ({"stream", "version", "events", "view"}, None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("replay", "match.0.nope"), "there is no match match.0.nope"),
        (("watch", "k3f9"), "not a stream id"),
        (("replay", "DUEL", "--at", 9), "versions 1 to 4, not 9"),
        (("replay", "DUEL", "--at", 1.5), "--at takes a whole number"),
        (("fork", "DUEL", "--at", 0), "versions 1 to 4, not 0"),
        (("watch", "DUEL", "--seat", 2), "seats 0 to 1, not 2"),
    ],
)
async def test_a_mistake_is_named(cli, duel, arguments, cause):
    assert cause in cli(*(duel if word == "DUEL" else word for word in arguments), status=1).stderr


def test_an_unreachable_store_is_named():
    assert (
        "can't reach Redis"
        in runebus("matches", "--redis", f"redis://127.0.0.1:{free_port()}", status=1).stderr
    )
    assert "bad Redis URL" in runebus("matches", "--redis", "nonsense", status=1).stderr


async def test_watch_follows_a_match_to_its_end(url, client, serving, duel):
    command = [*RUNEBUS, "watch", duel, "--json", "--redis", url]
    watcher = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    assert json.loads(await watcher.stdout.readline())["version"] == 4

    async with serving([find_game("elementar")]):
        await client.send(duel, {"type": "end_turn"}, actor=ANN)
        await client.send(duel, {"type": "resign"}, actor=BOB)

    updates = json_lines((await watcher.communicate())[0])
    assert [update["version"] for update in updates] == [5, 6]
    assert (updates[1]["events"][-1]["ranks"], watcher.returncode) == ([1, 2], 0)


@pytest.mark.long
async def test_matches_lists_the_newest_first_and_filters(cli, redis, client, serving, duel):
    await ensure_partitions(redis, 2)
    async with serving():
        for stream in ("match.1.a", "match.0.b"):
            await asyncio.sleep(0.002)
            await client.send(stream, {**CREATE, "seats": [ANN, f"player.0.{stream[-1]}"]})
        await client.send("match.1.a", {"type": "resign"}, actor=ANN)

    def listed(*filters):
        return [match["stream"] for match in json.loads(cli("matches", "--json", *filters).stdout)]

    assert listed() == ["match.0.b", "match.1.a", duel]
    assert listed("--game", "tally", "--status", "running") == ["match.0.b"]
    assert listed("--player", BOB, "--since", "2020-01-01", "--limit", 1) == [duel]
    assert listed("--since", "2999-01-01") == []
    assert "player.0.a wins (resignation)" in cli("matches").stdout


async def test_fork_needs_no_running_worker_and_starts_from_that_step(cli, duel):
    fork = cli("fork", duel, "--at", 2).stdout.strip()

    assert cli("replay", fork, "--json", "--at", 1).stdout == cli("replay", duel, "--json", "--at", 2).stdout
    (listed,) = json.loads(cli("matches", "--forks-of", duel, "--json").stdout)
    assert (listed["stream"], listed["rated"], listed["origin"]["version"]) == (fork, False, 2)
    assert json.loads(cli("audit", "--json").stdout)["redecided"] == 5


async def test_audit_exits_1_and_names_the_version_that_differs(cli, redis, duel):
    await rewrite(
        redis, stream_key(duel), lambda raw: raw.replace(b'"to":[1,1],"cost"', b'"to":[9,9],"cost"')
    )
    assert f"{duel}@4: stored unit_moved" in cli("audit", status=1).stdout


async def test_a_later_page_of_matches_reads_none_of_the_earlier_ones(redis, client, serving, duel):
    async with serving([find_game("elementar")]):
        for _ in range(2):
            await client.create_match("elementar", [ANN, BOB])
    newest, middle, oldest = [match.stream async for match in newest_matches(redis)]
    await redis.delete(stream_key(newest), stream_key(middle))

    with capture_logs() as logs:
        assert [match.stream async for match in MatchFinder(redis).candidates(MatchFilter(), middle)] == [
            oldest
        ]
    assert logs == []


def test_a_filter_on_a_game_that_is_not_installed_says_so(cli):
    assert "no game called 'tgc' is installed" in cli("matches", "--game", "tgc").stderr


async def test_an_exported_match_replaces_a_file_only_when_asked(cli, duel, tmp_path):
    (file := tmp_path / "notes").write_text("mine")

    assert "--overwrite" in cli("archive", "export", duel, "--output", file, status=1).stderr
    assert file.read_text() == "mine"
    cli("archive", "export", duel, "--output", file, "--overwrite")
    assert file.read_bytes().startswith(b"runebus ")
