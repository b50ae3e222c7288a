"""The commands, run as their users run them."""

import json
import os
import shutil
from dataclasses import replace

from runebus.archive.status import archive_status
from runebus.host.games import find_game
from tests.archive.archives import AT_ONCE, sweep_all
from tests.support.processes import json_lines, runebus
from tests.support.wire import ANN, BOB, LOG

# Nothing listens here, so a command that tried to reach a store would fail.
NO_STORE = {**os.environ, "RUNEBUS_REDIS": "unix:///nonexistent/redis.sock"}


async def archived_duel(bus, client, serving):
    async with serving([find_game("elementar")]):
        stream = await client.create_match(
            "elementar", [ANN, BOB], setup={"factions": ["air", "water"]}, seed=7
        )
        for command in ({"type": "move", "unit": "A1", "to": [2, 0]}, {"type": "resign"}):
            assert (await client.send(stream, command, actor=ANN)).ok
    await bus.redis.xgroup_create(LOG, "theirs", "0")
    await sweep_all(bus, replace(AT_ONCE, group_lag_seconds=0))
    return stream


async def test_an_archived_match_exports_to_a_file_that_replays_with_no_server(
    url, bus, client, serving, tmp_path
):
    stream = await archived_duel(bus, client, serving)
    from_store = runebus("replay", stream, "--redis", url).stdout
    name = runebus("archive", "export", stream, "--redis", url, cwd=tmp_path).stdout.strip()
    assert name == f"{stream}.runebus"
    assert "resign" in from_store
    assert runebus("replay", name, cwd=tmp_path, env=NO_STORE).stdout == from_store

    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-1])
    assert f"{name} is damaged" in runebus("replay", name, cwd=tmp_path, env=NO_STORE, status=1).stderr


async def test_a_group_that_was_left_behind_catches_up_as_the_status_says(url, bus, client, serving):
    await archived_duel(bus, client, serving)
    status = runebus("archive", "status", "--check", "--redis", url, status=1).stdout
    lines = json_lines(runebus(*status.split("`")[1].split()[1:], "--redis", url).stdout)
    assert [line["record"]["command"]["type"] for line in lines] == ["create_match", "move", "resign"]
    runebus("archive", "caught-up", "match.0", "theirs", "--redis", url)
    assert (await archive_status(bus.redis)).warnings == []


async def test_a_backup_restores_into_a_data_directory_that_can_then_be_moved(
    url, bus, client, serving, tmp_path
):
    stream = await archived_duel(bus, client, serving)
    file, data = tmp_path / "store.backup", tmp_path / "data"
    assert json.loads(runebus("backup", file, "--json", "--redis", url).stdout)["files"] == 2
    assert "Archive files: 2" in runebus("restore", file, "--data", data).stdout

    moved = shutil.move(data, tmp_path / "moved")
    assert json.loads(runebus("archive", "verify", "--json", "--data", moved).stdout)["files"] == 2
    (listed,) = json.loads(runebus("matches", "--json", "--data", moved).stdout)
    assert (listed["stream"], listed["reason"]) == (stream, "resignation")


async def test_commands_refuse_another_archive_and_a_store_that_is_half_restored(url, bus, redis, tmp_path):
    await bus.storage()
    refusal = runebus("archive", "status", "--redis", url, "--archive", tmp_path / "other", status=1).stderr
    assert f"this store's archive is {bus.archive}, not {tmp_path / 'other'}" in refusal
    await redis.set("rb:restoring", "x")
    assert "restore into this store hasn't finished" in runebus("matches", "--redis", url, status=1).stderr
