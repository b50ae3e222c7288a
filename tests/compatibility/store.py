"""Writes a release's store, in each form that a user may have kept it in."""

import getpass
import json
import lzma
import re
import socket
import tarfile
from io import BytesIO
from pathlib import Path

import msgspec
import zstandard
from redis import Redis

from runebus_contracts import gateway_keys, keys
from runebus_contracts.archive import LOCATION
from tests.compatibility.answers import questions, record_answers
from tests.compatibility.command_line import cli
from tests.compatibility.completeness import insist_on_complete
from tests.compatibility.driving import embedded_store
from tests.compatibility.history import CHANGES, live_through
from tests.support.processes import ROOT
from tests.support.waiting import wait_until

SECRET = "only-a-test-secret-that-signs-nothing-real"


def write_store(folder, scratch):
    data = scratch / "data"
    with embedded_store(data) as url, Redis.from_url(url) as redis:
        redis.set(gateway_keys.SECRET, SECRET)
        facts = live_through(url, data, scratch / "drafts")
        (folder / "facts.json").write_text(json.dumps(facts, indent=2) + "\n")
        insist_on_complete(url, redis)
        # One file for each log, in place of one for every few seconds.
        cli("tables", "rebuild", "--redis", url)
        # Chat's text expires, and is in no backup.
        let_expire(redis)
        record_answers(folder, url, questions(facts, CHANGES))
        receipts = cli("album", "receipts", facts["players"]["test-ann"], "--json", "--redis", url)
        (folder / "receipts.json").write_text(receipts)
        cli("archive", "export", facts["archived"][1], "--output", folder / "match.runebus", "--redis", url)
        let_expire(redis)
        cli("backup", folder / "store.backup", "--redis", url)
        # As if the data directory had been moved here from /data.
        redis.hset(LOCATION, "url", f"/data/archive/{redis.hget(LOCATION, 'id').decode()}")
        _rewrite_as_commands(redis)
    # The tables are in the backup, and the rest of the directory is the running server's.
    files = [*data.glob("redis/appendonlydir/*"), *data.glob("archive/*/*.id"), *data.rglob("*.seal")]
    _pack(folder / "data.tar.xz", data, sorted(files))
    insist_on_anonymous([*files, *folder.glob("*.json*")], scratch)


def let_expire(redis):
    """Replies, leases and lists of workers soon run out. They copy every record, and name the host."""
    for key in redis.scan_iter():
        if redis.pttl(key) >= 0 or (key.startswith(keys.workers("").encode()) and redis.type(key) == b"zset"):
            redis.delete(key)


def _rewrite_as_commands(redis):
    """Which leaves only what the store holds now."""

    def is_at_rest():
        state = redis.info("persistence")
        return not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

    wait_until(is_at_rest)
    redis.bgrewriteaof()
    wait_until(is_at_rest)


def _pack(path, root, files):
    with tarfile.open(path, "w:xz") as tar:
        for file in files:
            # Made by hand, so that it names no owner.
            entry = tarfile.TarInfo(str(file.relative_to(root)))
            entry.size = file.stat().st_size
            tar.addfile(entry, BytesIO(file.read_bytes()))


def insist_on_anonymous(files, scratch):
    """The backup and its tables hold nothing but what these files do."""
    names = [socket.gethostname(), getpass.getuser(), str(scratch), str(ROOT), str(Path.home())]
    private = re.compile(rf"(?<![\w+])({'|'.join(map(re.escape, names))})(?![\w+])".encode())
    for file in files:
        if found := private.search(data := _unpacked(file)):
            around = data[max(found.start() - 120, 0) : found.end() + 40]
            raise SystemExit(f"{file.name} names this machine or its user: {around!r}")


def _unpacked(file):
    data = file.read_bytes()
    if file.suffix not in (".seal", ".backup"):
        return lzma.decompress(data) if file.suffix == ".xz" else data
    seals, values = BytesIO(data), []
    # Each seal's heading is `runebus <what> <format> <size> <sha256>`.
    while heading := seals.readline():
        values.append(msgspec.msgpack.decode(zstandard.decompress(seals.read(int(heading.split()[3])))))
    return repr(values).encode()
