import json
from io import BytesIO

import pytest

from runebus.archive.storage import sealed
from runebus.archive.storage.sealed import UnreadableFile, read_seal, seal
from runebus_contracts import record
from tests.archive.archives import differences, finished_match, history, sweep_all
from tests.support.wire import LOG, rewrite, stream_key


def opened(data, what="thing"):
    return read_seal(BytesIO(data), "the-file", what, list[str])


def test_any_changed_bit_and_any_shortening_of_a_seal_is_found():
    data = seal("thing", ["one", "two"] * 20)
    assert opened(data) == ["one", "two"] * 20
    for place in range(len(data)):
        flipped = [data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :] for bit in range(8)]
        for damaged in (data[:place], *flipped):
            with pytest.raises(UnreadableFile, match=r"the-file is (damaged|empty)"):
                opened(damaged)


def test_a_file_of_another_sort_or_a_newer_format_is_refused_by_name(monkeypatch):
    with pytest.raises(UnreadableFile, match="is a thing file, not a match file"):
        opened(seal("thing", []), "match")
    with monkeypatch.context() as patch:
        patch.setitem(sealed.UPCASTERS, "thing", [list])
        newer = seal("thing", [])
    with pytest.raises(UnreadableFile, match="has format 2, and this Runebus reads format 1"):
        opened(newer)


def test_an_old_seal_passes_through_each_later_upcaster_of_its_own_sort(monkeypatch):
    files, steps = [seal("thing", "a b")], []
    monkeypatch.setitem(sealed.UPCASTERS, "thing", steps)
    steps.append(lambda text: {"words": text.split()})
    files.append(seal("thing", {"words": ["a", "b"]}))
    steps.append(lambda fields: fields["words"])
    files.append(seal("thing", ["a", "b"]))

    assert [(file.split()[2], opened(file)) for file in files] == [
        (n, ["a", "b"]) for n in (b"1", b"2", b"3")
    ]
    assert seal("other", []).startswith(b"runebus other 1 ")


async def test_old_records_pass_through_each_upcaster_live_or_archived(
    bus, redis, client, serving, monkeypatch
):
    async with serving():
        stream = await finished_match(client)
    steps, _ = await history(redis, [stream])

    def two_formats_ago(raw):
        fields = json.loads(raw)
        return json.dumps({**fields, "format": -1}).replace('"actor"', '"who"')

    def renaming(old, new):
        return lambda fields: {new if name == old else name: value for name, value in fields.items()}

    for key in (stream_key(stream), LOG):
        await rewrite(redis, key, two_formats_ago)
    assert "has format -1, and this Runebus reads format 1" in (await differences(redis))[0]
    monkeypatch.setitem(record.UPCASTERS, -1, renaming("who", "sender"))
    monkeypatch.setitem(record.UPCASTERS, 0, renaming("sender", "actor"))
    assert (await history(redis, [stream]))[0] == steps
    await sweep_all(bus)
    assert (await history(redis, [stream]))[0] == steps
    assert await differences(redis) == []
