"""Passwords as people paste them into a URL, and servers that lack a command."""

from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runebus.operations.exposition import exposition
from runebus.store.connection import StoreUnavailable, connect, without_secrets
from runebus.store.topology.address import Address, with_replicas
from tests.cluster.playing import served
from tests.cluster.servers import ADMIN, LOGIN, Node
from tests.support.processes import runebus
from tests.support.wire import CREATE, MATCH

PASSWORDS = [f"left{sign}right" for sign in ("/", "#", "@", "?", "%", " ", "[", "]", ":", ",", "&", "+", "é")]
PASSWORDS += ["123/right", "left@x/right", "left?x=right", "[left]right", "left%fast", "left://right", "/#?@"]
FORMS = {
    "redis://:{}@host:1/2": "redis://host:1/2",
    "rediss://user:{}@[::1]:1?ssl_ca_certs=/a@b": "rediss://[::1]:1",
    "unix://:{}@/run/redis.sock?db=1": "unix:///run/redis.sock",
    "redis+cluster://user:{}@a:1,b:2": "redis+cluster://a:1,b:2",
    "redis+sentinel://:{}@a:1,b:2/games/1?replicas=1": "redis+sentinel://a:1,b:2/games/1",
}


def password_in(url):
    return Address.parse(url).client().connection_pool.connection_kwargs["password"]


@pytest.mark.parametrize("form", FORMS)
def test_a_password_means_the_same_as_typed_and_percent_encoded(form):
    for password in PASSWORDS:
        for written in (password, quote(password, safe="")):
            url = form.format(written)
            assert password_in(url) == password_in(with_replicas(f" {url}\n", 2)) == password
            assert Address.parse(with_replicas(url, 2)).replicas == 2
            assert without_secrets(url) == FORMS[form]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(list(FORMS)), st.lists(st.sampled_from([*"/#@?% []:,&=1", "qq"]), max_size=8))
def test_no_part_of_a_password_is_ever_shown(form, parts):
    url = form.format("".join(parts) + "qq")
    try:
        shown = repr(Address.parse(url))
    except ValueError as error:
        shown = str(error)
    assert "qq" not in shown + without_secrets(url)


async def test_a_worker_and_a_client_log_in_with_a_password_as_typed(tmp_path):
    with Node(tmp_path) as server:
        server("ACL", "SETUSER", "runebus", ">a/b#c@d?e%f [g]")
        async with served(f"redis://runebus:a/b#c@d?e%f [g]@{server.name}") as (_, client):
            assert (await client.send(MATCH, CREATE)).ok
        wrong = f"redis://runebus:left/x #right@{server.name}"
        for status, *words in ([1, "--redis", wrong], [2, wrong], [2, "--redis", *wrong.split()]):
            said = runebus("status", *words, status=status)
            assert "left" not in said.stdout + said.stderr
            assert "right" not in said.stdout + said.stderr


async def test_a_server_that_refuses_info_is_up(tmp_path):
    with Node(tmp_path) as server:
        server("ACL", "SETUSER", "runebus", "-@dangerous")
        async with served(f"redis://{LOGIN}{server.name}") as (bus, client):
            assert (await client.send(MATCH, CREATE)).ok
            metrics = await exposition(bus.redis, {})
        assert b"runebus_store_up 1.0" in metrics
        assert b"runebus_store_memory_bytes 0" not in metrics
        assert "INFO is refused" in runebus("status", "--redis", bus.url).stdout


@pytest.mark.parametrize("command", ["FUNCTION", "FCALL"])
def test_a_server_without_functions_is_told_what_it_needs(tmp_path, command):
    with Node(tmp_path, f'rename-command {command} ""') as server:
        said = runebus("serve", "match", "--redis", f"redis://:{ADMIN}@{server.name}", status=1).stderr
    assert "needs Redis 7.0 or later" in said


async def test_a_server_that_lacks_the_login_command_does_not_repeat_the_password(tmp_path):
    with Node(tmp_path, 'rename-command HELLO ""') as server:
        server("CONFIG", "SET", "requirepass", "")
        with pytest.raises(StoreUnavailable, match=r"needs Redis 7\.0") as refusal:
            async with connect(f"redis://:{ADMIN}@{server.name}?protocol=3"):
                pass
        assert ADMIN not in str(refusal.value)
