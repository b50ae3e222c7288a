"""Requests as browsers, proxies, monitors and bad networks send them, over real sockets."""

import asyncio
import logging
from contextlib import asynccontextmanager, suppress

import httpx
import psutil
import pytest
from litestar import get
from structlog.testing import capture_logs

from runebus.operations.http import connection
from runebus.operations.http.probes import probe_routes
from runebus.operations.http.server import health_app, serving
from tests.support.gateway import LOOPBACK, listening
from tests.support.waiting import PATIENCE_SECONDS, eventually

KEY = "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ=="
PLAIN = ["Connection: Upgrade", "Upgrade: websocket"]
HALF_A_BODY = b'POST /v1/logins HTTP/1.1\r\nHost: x\r\nContent-Length: 900\r\n\r\n{"name":'
CHUNKED = b"POST /v1/logins HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
HEALTHZ = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


@pytest.fixture(autouse=True)
def no_error_is_logged(caplog):
    with capture_logs() as ours:
        yield
    assert [line for line in ours if line["log_level"] == "error"] == []
    assert [line.getMessage() for line in caplog.get_records("call") if line.levelno >= logging.ERROR] == []


@pytest.fixture
async def probes(redis):
    @get("/large")
    async def large() -> bytes:
        return bytes(32 * 2**20)

    @get("/slow")
    async def slow() -> str:
        await asyncio.sleep(1)
        return "done"

    async with serving(health_app([*probe_routes(redis, dict), large, slow]), LOOPBACK, 0) as url:
        yield url


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "REQUEST_SECONDS", 0.3)
    monkeypatch.setattr(connection, "READING_SECONDS", 0.3)


@asynccontextmanager
async def sent(url, data):
    reader, writer = await asyncio.open_connection(LOOPBACK, httpx.URL(url).port)
    writer.write(data)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield reader, writer
    finally:
        writer.transport.abort()


async def head_of_answer(url, *lines):
    async with sent(url, "\r\n".join([*lines, "", ""]).encode("latin-1")) as (reader, _):
        return (await reader.readuntil(b"\r\n\r\n")).decode()


def handshake(url, headers, target="/v1/socket", version=13):
    lines = [f"GET {target} HTTP/1.1", "Host: LocalHost:80", KEY, f"Sec-WebSocket-Version: {version}"]
    return head_of_answer(url, *lines, *headers)


def is_held(url, writer):
    """Whether the server, which is in this process, still has its end."""
    ends = (httpx.URL(url).port, writer.get_extra_info("sockname")[1])
    return any(
        each.raddr and (each.laddr.port, each.raddr.port) == ends
        for each in psutil.Process().net_connections()
    )


async def test_every_handshake_that_the_standard_allows_opens_a_socket(address):
    for headers in (
        ["Connection: keep-alive, Upgrade", "Upgrade: websocket"],
        ["connection:UPGRADE,keep-alive", "upgrade:\tWebSocket "],
        ["Connection: Upgrade", "Connection: keep-alive", "Upgrade: websocket"],
        ["Connection: Upgrade", "Upgrade: h2c, websocket"],
        [*PLAIN, "Sec-WebSocket-Extensions: permessage-deflate", "Sec-WebSocket-Protocol: chat"],
        [*PLAIN, "Cookie: name=Zo\xeb", "Empty:", *(f"X-{number}: 1" for number in range(300))],
        [*PLAIN, "Origin: HTTP://localhost"],
    ):
        answer = await handshake(address, headers)
        assert answer.startswith("HTTP/1.1 101"), headers
        assert "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" in answer
    for target in (
        "/v1/socket?v=1",
        "/v1/socket/",
        "//v1/socket",
        "http://localhost/v1/socket",
        "/v1/%73ocket",
    ):
        assert (await handshake(address, PLAIN, target)).startswith("HTTP/1.1 101"), target


async def test_a_handshake_that_cannot_work_is_told_why(address):
    answer = await handshake(address, PLAIN, version=99)
    assert answer.startswith("HTTP/1.1 426")
    assert "Sec-WebSocket-Version: 13" in answer
    for origin in ("http://localhost:81", "null", "http://[", "http://\xff", "http://evil@localhost"):
        assert (await handshake(address, [*PLAIN, f"Origin: {origin}"])).startswith("HTTP/1.1 403"), origin
    assert (await handshake(address, PLAIN, "/v1/other")).startswith("HTTP/1.1 404")


async def test_head_is_answered_as_get_is_without_the_body(address, probes):
    paths = ("/", "/console", "/client/runebus.js", "/v1/games", "/v1/account", "/nothing")
    async with httpx.AsyncClient() as web:
        for url in (f"{probes}/healthz", f"{probes}/readyz", *(address + path for path in paths)):
            head, whole = await web.head(url), await web.get(url)
            assert (head.status_code, head.content) == (whole.status_code, b"")
            assert int(head.headers["content-length"]) == len(whole.content) > 0


async def test_a_file_that_the_browser_has_is_not_sent_again(address):
    async with httpx.AsyncClient(base_url=address) as web:
        for path, kind in (
            ("/", "text/html"),
            ("/ui/theme.css", "text/css"),
            ("/client/api.js", "javascript"),
        ):
            first = await web.get(path)
            assert kind in first.headers["content-type"]
            assert first.headers["x-content-type-options"] == "nosniff"
            tag = first.headers["etag"]
            for known in (tag, f"W/{tag}", f'"old", {tag}', "*"):
                again = await web.get(path, headers={"if-none-match": known})
                assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", tag)
                assert again.headers.get("content-length", str(len(first.content))) == str(len(first.content))
            assert (await web.get(path, headers={"if-none-match": '"old"'})).content == first.content


async def test_no_odd_path_is_a_fault_of_the_server(address, probes, operator):
    odd = (
        "a%00b",
        "a" * 300,
        "a/" * 3000,
        "%ff%fe",
        "%",
        "..%2f..%2fapp.py",
        "../../app.py",
        "index.html/x",
        "%0a",
    )
    folders = ("/", "/ui/", "/console/", "/play/", "/client/", "/v1/", "/v1/streams/", "/v1/players/")
    login = f"Authorization: Bearer {operator.token}"
    for target in (*(folder + name for folder in folders for name in odd), "*", "http://[/x", "/play/"):
        for url in (address, probes):
            answer = await head_of_answer(url, f"GET {target} HTTP/1.1", "Host: x", login)
            assert answer.split()[1] in ("400", "404"), target
    for target in ("//v1/games", "http://x/v1/games", "/v1/games/"):
        assert (await head_of_answer(address, f"GET {target} HTTP/1.1", "Host: x")).split()[1] == "200"


async def test_a_client_that_hangs_up_or_garbles_its_body_is_not_logged(gateway):
    async with listening(gateway) as address:
        for request in (HALF_A_BODY, CHUNKED + b"5\r\nab", b"GET /ui/theme.css HTTP/1.1\r\nHost: x\r\n\r\n"):
            async with sent(address, request) as (_, writer):
                await eventually(lambda writer=writer: is_held(address, writer))
        for request in (CHUNKED, CHUNKED.replace(b"POST", b"HEAD"), CHUNKED.replace(b"logins", b"commands")):
            async with sent(address, request + b"zz\r\n") as (reader, _):
                assert (await reader.read()).startswith(b"HTTP/1.1 400")
        async with sent(address, CHUNKED.replace(b"logins", b"commands")) as (reader, writer):
            assert (await reader.readline()).startswith(b"HTTP/1.1 401")
            writer.write(b"zz\r\n")
            await reader.read()


async def test_a_request_that_stalls_or_dribbles_loses_its_connection(address, probes, impatient):
    async def stall(url, start, drip):
        async with sent(url, start) as (reader, writer):
            ended = asyncio.create_task(reader.read())
            while not (await asyncio.wait([ended], timeout=0.1))[0]:
                writer.write(drip)
            with suppress(ConnectionError):
                await ended

    starts = (HEALTHZ[:-2] + b"X: ", HALF_A_BODY, HEALTHZ + HEALTHZ[:-2] + b"X: ")
    ways = [(b"", b""), *((start, drip) for start in starts for drip in (b"", b" "))]
    await asyncio.gather(*(stall(url, *way) for url in (address, probes) for way in ways))


async def test_an_answer_that_is_never_read_loses_its_connection(probes, impatient):
    async with sent(probes, HEALTHZ.replace(b"healthz", b"large")) as (reader, writer):
        assert (await reader.readline()).startswith(b"HTTP/1.1 200")
        await eventually(lambda: not is_held(probes, writer))


async def test_a_slow_route_and_an_open_socket_are_not_cut_off(address, probes, impatient):
    request = "\r\n".join(
        ["GET /v1/socket HTTP/1.1", "Host: x", KEY, "Sec-WebSocket-Version: 13", *PLAIN, "", ""]
    )
    async with sent(address, request.encode()) as (_, socket):
        async with sent(probes, HEALTHZ.replace(b"healthz", b"slow")) as (reader, _):
            await reader.readuntil(b"done")
        assert is_held(address, socket)


async def test_an_idle_connection_outlasts_a_proxy_s_minute(probes, monkeypatch):
    loop, timers = asyncio.get_running_loop(), []
    call_later = loop.call_later

    def noting(*arguments, **options):
        timers.append(timer := call_later(*arguments, **options))
        return timer

    monkeypatch.setattr(loop, "call_later", noting)
    began = loop.time()
    async with sent(probes, HEALTHZ) as (reader, _):
        await reader.readuntil(b"{}")
        # Those of under a second are the server's own tick.
        waits = [
            timer.when() - began
            for timer in timers
            if not timer.cancelled() and timer.when() > loop.time() + 1
        ]
    assert 65 < min(waits) < 200


async def test_a_server_stops_quietly_with_a_request_half_sent(gateway, monkeypatch):
    monkeypatch.setattr(connection, "STOPPING_SECONDS", 0.1)
    async with listening(gateway) as address:
        reader, writer = await asyncio.open_connection(LOOPBACK, httpx.URL(address).port)
        writer.write(HALF_A_BODY.replace(b"Host: x", b"Host: x\r\nExpect: 100-continue"))
        assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"HTTP/1.1 100")
    assert await reader.read() == b""
    writer.close()
