"""`player erase`, judged by the bytes of the servers' own files."""

import asyncio

import pytest

from runebus.gateway.accounts.directory import Directory
from runebus.store.connection import connect
from tests.cluster.servers import ADMIN, HOST, LOGIN, Node
from tests.support.gateway import code, gateway_on, talking
from tests.support.processes import runebus
from tests.support.waiting import wait_until

NAME = "Quixotic Zebu"
TRACES = (b"quixotic", b"argon2")
PLAIN = "rdbcompression no"


def traces_in(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.suffix in (".aof", ".rdb")]
    assert files
    return {file.name for file in files if any(trace in file.read_bytes().lower() for trace in TRACES)}


def make_account(url):
    async def make():
        async with connect(url) as redis:
            return (await Directory(redis).create(NAME, "correct horse")).actor

    return asyncio.run(make())


@pytest.fixture
def node(tmp_path):
    # A slow rewrite, as a real store's is.
    with Node(tmp_path, PLAIN, "rdb-key-save-delay 20000") as server:
        server.url = f"redis://{LOGIN}{server.name}"
        yield server


def test_with_no_service_running_the_name_leaves_the_data_directory(tmp_path):
    runebus("player", "create", NAME, "--data", tmp_path, stdin="correct horse")
    assert traces_in(tmp_path)
    assert "is erased" in runebus("player", "erase", NAME, "--data", tmp_path).stdout
    assert not traces_in(tmp_path)


def test_a_rewrite_that_began_earlier_and_a_snapshot_are_both_replaced(node):
    make_account(node.url)
    node("SAVE")
    node("CONFIG", "SET", "rdb-key-save-delay", 2_000_000)
    node("BGREWRITEAOF")
    node("CONFIG", "SET", "rdb-key-save-delay", 0)
    assert "dump.rdb" in traces_in(node.folder)
    assert "is erased" in runebus("player", "erase", NAME, "--redis", node.url).stdout
    assert not traces_in(node.folder)


def test_a_refused_rewrite_is_no_erasure_and_running_it_again_finishes_it(node):
    actor = make_account(node.url)
    node("ACL", "SETUSER", "runebus", "-bgrewriteaof")
    refused = runebus("player", "erase", NAME, "--redis", node.url, status=1)
    assert "is erased" not in refused.stdout + refused.stderr
    assert "refuses BGREWRITEAOF" in refused.stderr
    assert traces_in(node.folder)

    node("ACL", "SETUSER", "runebus", "+bgrewriteaof")
    assert f"{actor} is erased" in runebus("player", "erase", NAME, "--redis", node.url).stdout
    assert not traces_in(node.folder)


def test_running_it_again_spares_somebody_who_has_taken_the_name_since(node):
    first = make_account(node.url)
    node("ACL", "SETUSER", "runebus", "-bgrewriteaof")
    runebus("player", "erase", NAME, "--redis", node.url, status=1)
    second = make_account(node.url)
    refused = runebus("player", "erase", NAME, "--redis", node.url, status=1).stderr
    assert f"{second} took that name after the unfinished erasure of {first}" in refused


def test_a_replicas_files_are_rewritten_too(node, tmp_path):
    make_account(node.url)
    with Node(tmp_path, PLAIN, f"replicaof {HOST} {node.port}") as replica:
        wait_until(lambda: replica.admin.info("replication")["master_link_status"] == "up")
        wait_until(lambda: not replica.admin.info("persistence")["aof_rewrite_in_progress"])
        assert traces_in(replica.folder)
        assert "is erased" in runebus("player", "erase", NAME, "--redis", node.url).stdout
        assert not traces_in(node.folder) | traces_in(replica.folder)


@pytest.mark.long
@pytest.mark.parametrize(("command", "refusal"), [("erase", "unauthenticated"), ("suspend", "suspended")])
async def test_on_a_full_store_it_goes_through_and_closes_the_socket(node, command, refusal):
    url = f"redis://:{ADMIN}@{node.name}"
    async with connect(url) as redis, gateway_on(url, redis) as gateway:
        login = await gateway.logins.begin(await gateway.logins.directory.create(NAME, "correct horse"))
        async with talking(gateway, login) as talk:
            node("CONFIG", "SET", "maxmemory", 1)
            await asyncio.to_thread(runebus, "player", command, NAME, "--redis", url)
            assert code(await talk.hear()) == refusal
    assert bool(traces_in(node.folder)) == (command == "suspend")
