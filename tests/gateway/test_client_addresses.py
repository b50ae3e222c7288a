"""Both clients, given a gateway's address as people give it, and logging out while it is away."""

import asyncio
import json
import os
import sys

import msgspec
import pytest

from runebus.client import RunebusError
from runebus.client.gateway import GatewayClient, GatewayUnavailable, Refused
from runebus.gateway.denial import Denied
from runebus.web import WEB
from tests.support.gateway import listening
from tests.support.node import run_node
from tests.support.processes import ROOT, runebus
from tests.support.proxy import EXAMPLE, NO_REDIRECT, nginx
from tests.support.server import free_port

ENDINGS = (
    "",
    "/",
    "/#/",
    "/?from=mail#/match/match.0.k3f9",
    "/index.html",
    "/console#/system",
    "/console/#/",
    " \n",
)
IN_PYTHON = """
import asyncio, json, sys
from runebus.client.gateway import GatewayClient

async def error_code(url):
    async with GatewayClient(url) as client:
        await client.join_as_guest()
        return (await client.send("wallet", {"type": "grant_runes"})).error.code

print(json.dumps([asyncio.run(error_code(url)) for url in json.loads(sys.argv[1])]))
"""
IN_JAVASCRIPT = """
const codes = [];
for (const url of given) {
  const client = new RunebusClient(url);
  await client.joinAsGuest();
  codes.push((await client.send("wallet", { type: "grant_runes" })).error.code);
  client.close();
}
console.log(JSON.stringify(codes));
"""


async def javascript(script, given, **options):
    head = f'import {{ RunebusClient }} from "{(WEB / "client/runebus.js").as_uri()}";\n'
    head += f"const given = {msgspec.json.encode(given).decode()};\n"
    return json.loads(
        await asyncio.to_thread(run_node, "--input-type=module", "-e", head + script, **options)
    )


def test_the_docs_show_the_proxy_that_is_tested():
    assert EXAMPLE.read_text() in (ROOT / "docs/operators/proxy.md").read_text()


@pytest.mark.parametrize("changes", [{}, NO_REDIRECT], ids=["as documented", "with a bare prefix"])
async def test_both_clients_take_a_pasted_address_behind_a_proxy(address, tmp_path, changes):
    with nginx(address, tmp_path, changes) as games:
        urls = [base + ending for base in (address, games) for ending in ENDINGS]
        urls += [address.upper(), " H" + games[1:]]
        trusted = str(tmp_path / "certificate.pem")
        environment = {**os.environ, "SSL_CERT_FILE": trusted, "NODE_EXTRA_CA_CERTS": trusted}
        python = await asyncio.create_subprocess_exec(
            sys.executable, "-c", IN_PYTHON, json.dumps(urls), env=environment, stdout=asyncio.subprocess.PIPE
        )
        # Only the socket can have given this answer.
        assert json.loads((await python.communicate())[0]) == ["forbidden"] * len(urls)
        assert await javascript(IN_JAVASCRIPT, urls, env=environment) == ["forbidden"] * len(urls)


async def test_a_certificate_is_checked_however_the_scheme_is_spelt(address, tmp_path, ann):
    with nginx(address, tmp_path) as games:
        for scheme in ("https", "Https", "HTTPS", " https"):
            async with GatewayClient(scheme + games.removeprefix("https"), login=ann) as client:
                with pytest.raises(GatewayUnavailable, match=r"certificate .* isn't trusted"):
                    await client.get("/v1/account")
                with pytest.raises(RunebusError, match=r"certificate .* isn't trusted"):
                    await client.send("wallet", {"type": "open_wallet"})


async def test_an_address_that_is_not_a_gateway_s_is_named_without_waiting(address, tmp_path):
    with nginx(address, tmp_path, {" ssl;": ";"}) as games:
        # If it waited, the test would run out of time.
        async with GatewayClient(games.replace("https", "http") + "x", timeout=3_600) as client:
            with pytest.raises(GatewayUnavailable, match="404, and not as a gateway does"):
                await client.get("/v1/games")
    with pytest.raises(RunebusError, match="no name or password") as refusal:
        GatewayClient("https://ada:hunter2@127.0.0.1")
    assert "hunter2" not in str(refusal.value)


async def test_the_terminal_is_the_same_guest_under_a_pasted_address(address, services, tmp_path):
    async def greeting(server):
        flags = ("--server", server, "--data", tmp_path, "--match", "match.0.none")
        return (await asyncio.to_thread(runebus, "play", "army", *flags, status=1)).stdout

    assert f"Playing on {address} as a guest" in (first := await greeting(f"{address}/#/"))
    assert await greeting(address) == first


async def test_both_clients_forget_a_login_that_the_gateway_cannot_be_told_of(ann):
    away = f"http://127.0.0.1:{free_port()}"
    async with GatewayClient(away, login=ann, timeout=0.1) as client:
        with pytest.raises(GatewayUnavailable):
            await client.log_out()
        assert client.login is None
    script = """
        const logins = [];
        const client = new RunebusClient(given.url, { ...given, onLogin: (login) => logins.push(login) });
        const code = await client.logOut().catch((error) => error.code);
        console.log(JSON.stringify([code, client.login, logins]));
    """
    assert await javascript(script, {"url": away, "login": ann, "timeout": 0.1}) == [
        "unreachable",
        None,
        [None],
    ]


async def test_a_logout_reaches_a_gateway_that_comes_back_and_may_be_repeated(gateway, ann):
    port, logins = free_port(), []
    stale = msgspec.structs.replace(ann, token="expired")
    async with GatewayClient(f"http://127.0.0.1:{port}", login=stale, on_login=logins.append) as client:
        leaving = asyncio.create_task(client.log_out())
        await asyncio.wait([leaving], timeout=0.2)
        assert client.login is None
        async with listening(gateway, port) as address:
            await leaving
            async with GatewayClient(address, login=ann) as again:
                await again.log_out()
            async with GatewayClient(address, login=ann) as again:
                with pytest.raises(Refused, match="unauthenticated"):
                    await again.log_out(everywhere=True)
    assert logins == []
    with pytest.raises(Denied, match="has ended"):
        await gateway.logins.refresh(ann.refresh_token)


async def test_the_socket_goes_round_a_proxy_for_a_host_in_no_proxy(address, ann, monkeypatch):
    for name in ("http_proxy", "ws_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    async with GatewayClient(address, login=ann) as client:
        assert (await client.send("secret", {"type": "look"})).error.code == "forbidden"
