"""Files that the store doesn't use can be deleted, whatever an archiver is doing."""

import json

import pytest

from runebus.archive.archiver import claims as turn
from runebus.archive.inventory import needed_files, verify
from runebus.archive.pruning import unused_files
from tests.archive.archives import TOMBSTONES, differences, finished_match, history, sweep_all
from tests.support.processes import runebus
from tests.support.wire import ANN, add


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.glob("*/*/*")}


async def test_prune_deletes_only_what_archivers_left_and_only_when_told(
    url, bus, redis, client, worker, folder, monkeypatch
):
    streams = [await finished_match(client)]
    with monkeypatch.context() as patch:
        patch.setattr(turn.FileClaim, "commit", None)
        with pytest.raises(TypeError):
            await sweep_all(bus)
    (uncommitted,) = names_in(folder)
    await sweep_all(bus)
    (superseded,) = {name for name in names_in(folder) if name.startswith("streams/")}
    # A late command brings the match back, and it goes into another pack.
    await client.send(streams[0], add(), actor=ANN)
    await sweep_all(bus)
    half_written, not_ours = "log/match.0/0123456789abcdef.partial", "log/match.0/notes.txt"
    for name in (half_written, not_ours):
        (folder / name).write_text("text")
    before, files = await history(redis, streams), names_in(folder)

    listed = json.loads(runebus("archive", "prune", "--json", "--redis", url).stdout)
    assert set(listed["files"]) == {uncommitted, superseded, half_written}
    assert names_in(folder) == files

    assert "Deleted files: 3." in runebus("archive", "prune", "--delete", "--redis", url).stdout
    assert names_in(folder) == {*await needed_files(redis), not_ours}
    assert await history(redis, streams) == before


@pytest.mark.parametrize("sort", ["log/", "streams/"])
async def test_a_file_that_is_found_unused_as_it_is_written_is_never_committed(
    bus, redis, client, worker, monkeypatch, sort
):
    await finished_match(client)
    storage, store, unused = await bus.storage(), turn.FileClaim.store, []

    async def store_then_list(self, name, data):
        await store(self, name, data)
        if name.startswith(sort) and not unused:
            unused.extend((await unused_files(redis, storage)).files)

    monkeypatch.setattr(turn.FileClaim, "store", store_then_list)
    # The second time, the same history is written again, and before the pruner deletes anything.
    for _ in range(2):
        await sweep_all(bus)
    (file,) = unused
    await storage.delete(file.name)

    assert await redis.hlen(TOMBSTONES) == 1
    assert await verify(redis, storage) == (2, [])
    assert await differences(redis) == []
