"""URLs, passwords and TLS, and a worker that is told to stop."""

from contextlib import ExitStack

import pytest

from runebus.archive.backup.take import take_backup
from runebus.client import BusClient
from runebus.store.connection import StoreUnavailable, connect
from tests.cluster.playing import served
from tests.cluster.servers import ADMIN, LOGIN, Node, cluster_node, make_certificates
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import eventually
from tests.support.wire import CREATE, MATCH


@pytest.mark.parametrize("layout", ["", "+cluster", "+sentinel"])
async def test_each_layout_works_over_tls_and_refuses_a_stranger(tmp_path, layout):
    folder = make_certificates(tmp_path / "certificates")
    own = f"ssl_certfile={folder}/cert.pem&ssl_keyfile={folder}/key.pem"
    with ExitStack() as stack:
        if layout == "+cluster":
            node = stack.enter_context(cluster_node(tmp_path, "tls-cluster yes", certificates=folder))
            node("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            await eventually(lambda: b"cluster_state:ok" in node("CLUSTER", "INFO"))
        else:
            node = stack.enter_context(Node(tmp_path, certificates=folder))
        place = f"{node.name}?"
        if layout == "+sentinel":
            sentinel = stack.enter_context(Node(tmp_path, certificates=folder, sentinel=node))
            place = f"{sentinel.name}/games?sentinel_password={ADMIN}&"
        untrusting = f"rediss{layout}://{LOGIN}{place}{own}"
        url = f"{untrusting}&ssl_ca_certs={folder}/cert.pem"
        async with served(url) as (bus, client):
            assert (await client.send(MATCH, CREATE)).ok
            assert (await take_backup(bus, tmp_path / "backup")).keys
        async with connect(url.replace(LOGIN, f":{ADMIN}@")) as redis:
            assert await redis.exists("rb:{match.0}:log")
        for wrong, cause in ((untrusting, "certificate verify"), (url.replace("word@", "ward@"), "password")):
            with pytest.raises(StoreUnavailable, match=cause) as refusal:
                async with connect(wrong):
                    pass
            assert not any(secret in str(refusal.value) for secret in ("p%40ss", "p@ss", ADMIN))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("valkey://:secret@127.0.0.1", r"must begin with one of .*redis\+cluster://"),
        ("redis+cluster://:secret@", "its hosts must be"),
        ("redis+cluster://127.0.0.1:1,127.0.0.1:x", "its hosts must be"),
        ("redis://:secret", "its hosts must be"),
        ("redis://127.0.0.1:1,password=secret", "its hosts must be"),
        ("redis://127.0.0.1:1/0&password=secret", "its hosts must be"),
        ("redis://:secret@127.0.0.1:1,127.0.0.1:2", "several hosts"),
        ("redis://:secret@127.0.0.1:99999", "out of range"),
        ("redis://:x@secret?secret=secret@127.0.0.1:1", "%40 %3F"),
        ("redis://127.0.0.1:1?password=x&secret=1", "%26"),
        ("redis://127.0.0.1:1?password=x&retry_secret", "could write twice"),
        ("unix://:secret/x", "unix:///path"),
        (":secret@127.0.0.1", "must begin with"),
        ("redis+cluster://127.0.0.1:1/3", "only database 0"),
        ("redis+sentinel://:secret@127.0.0.1:1", "must name the primary"),
        ("redis://127.0.0.1:1?replicas=17", "replicas must be from 0 to 16"),
        ("redis://127.0.0.1:1?replicas=-1", "replicas must be from 0 to 16"),
        ("redis://127.0.0.1:1?replicas=", "replicas must be from 0 to 16"),
        ("redis://:secret@127.0.0.1:1?replica=1", "unknown option: 'replica'"),
        ("redis://127.0.0.1:1?retry_on_timeout=yes", "could write twice"),
    ],
)
async def test_a_bad_url_is_named_without_its_password(url, cause):
    with pytest.raises(StoreUnavailable, match=f"bad Redis URL: .*{cause}") as refusal:
        async with connect(url):
            pass
    assert "secret" not in str(refusal.value)


async def test_one_server_under_a_cluster_url_is_named(own_server):
    with pytest.raises(StoreUnavailable, match="cluster support disabled"):
        async with connect(own_server.url.replace("redis", "redis+cluster")):
            pass


@pytest.mark.long
async def test_sigterm_hands_partitions_over_without_waiting_for_a_lease(cluster):
    """The lease, and a sixth of it, would outlast the test's patience."""
    serve = (*RUNEBUS, "serve", "match", "--redis", cluster.url, "--lease-seconds", 600, "--partitions", 2)
    create = {**CREATE, "game": "elementar"}
    with until_ready(*serve) as first, until_ready(*serve) as second:
        async with connect(cluster.url) as redis, BusClient(cluster.url, timeout=60) as client:
            assert f"-{first.pid}-".encode() in await redis.get("rb:{match.0}:lease:match")
            first.terminate()
            assert first.wait() == 0
            for number in range(2):
                assert (await client.send(f"match.{number}.a", create)).ok
                assert f"-{second.pid}-".encode() in await redis.get(f"rb:{{match.{number}}}:lease:match")
