"""A gateway in this process or in one of its own, and ways to talk to it that hide nothing."""

import asyncio
import json
import re
import secrets
from contextlib import asynccontextmanager, contextmanager
from functools import partial

import httpx

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.gateway.gateway import open_gateway
from runebus.gateway.http.app import gateway_app
from runebus.gateway.settings import GatewaySettings
from runebus.gateway.socket.session import Session
from runebus.gateway.socket.upgrade import Upgrade
from runebus.host.deployment import Deployment, find_deployment
from runebus.host.games import installed_games
from runebus.operations.http.server import serving
from tests.support import tally
from tests.support.processes import RUNEBUS, until_ready
from tests.support.waiting import PATIENCE_SECONDS

LOOPBACK = "127.0.0.1"
# Bots and fuzzers are faster than people.
UNHURRIED = {"rate": 100_000, "signups_per_minute": 100_000}


def games():
    return {**installed_games(), "tally": tally.GAME}


def gateway_on(url, redis, services=(), **settings):
    """With `services` besides the installed ones."""
    deployment = Deployment([*find_deployment().services.values(), *services], games())
    return open_gateway(Bus(url, redis, BusSettings()), GatewaySettings(**UNHURRIED | settings), deployment)


def listening(gateway, port=0):
    """Gives the URL."""
    return serving(
        gateway_app(gateway, LOOPBACK), LOOPBACK, port, sockets=partial(Upgrade, gateway, LOOPBACK)
    )


def http_client(gateway, more_routes=()):
    """HTTP with no socket in between."""
    transport = httpx.ASGITransport(gateway_app(gateway, LOOPBACK, more_routes))
    return httpx.AsyncClient(transport=transport, base_url=f"http://{LOOPBACK}")


@contextmanager
def gateway_process(url, *flags, port=0, command=("serve", "gateway"), unhurried=UNHURRIED, **options):
    """Its address is `.url`."""
    limits = [word for name, value in unhurried.items() for word in (f"--{name.replace('_', '-')}", value)]
    with until_ready(
        *RUNEBUS, *command, "--redis", url, "--port", port, *limits, *flags, **options
    ) as process:
        process.url = re.search(r"http=(\S+)", process.ready)[1]
        yield process


async def new_login(gateway, role="player"):
    return await gateway.logins.begin(await gateway.logins.directory.create(role=role))


def bearer(login):
    return {"authorization": f"Bearer {login.token}"}


class Talk:
    """A session with no socket. `heard` keeps every text that it sent."""

    def __init__(self, gateway):
        self.session = Session(gateway, self)
        self.session.outbox.pause()
        self.heard = []
        self._written = asyncio.Queue()

    def write(self, text):
        """It takes one text for each `hear`, as a reader with no buffer would."""
        self._written.put_nowait(text.decode())
        self.session.outbox.pause()

    def write_shared(self, frames):
        for text in frames.texts:
            self.write(text)

    def hang_up(self, code):
        self._written.put_nowait(None)

    async def say(self, type, **fields):
        await self.say_raw(json.dumps({"type": type, **fields}).encode())

    async def say_raw(self, raw):
        if rest := self.session.receive(raw):
            await rest()

    async def hear(self):
        """The next message, or the close code."""
        if self._written.empty():
            self.session.outbox.resume()
        async with asyncio.timeout(PATIENCE_SECONDS):
            text = await self._written.get()
        if text is None:
            self._written.put_nowait(None)
            return self.session.outbox.closed
        self.heard.append(text)
        return json.loads(text)

    async def ask(self, type, **fields):
        await self.say(type, **fields)
        return await self.hear()

    async def until(self, **wanted):
        """Every message up to the first that has these fields."""
        messages = [await self.hear()]
        while not wanted.items() <= messages[-1].items():
            messages.append(await self.hear())
        return messages

    async def send(self, stream, command, **more):
        """The outcome. Updates that come first are only `heard`."""
        id = more.pop("id", secrets.token_hex(6))
        await self.say("send", id=id, stream=stream, command=command, **more)
        return (await self.until(type="outcome", id=id))[-1]

    async def is_quiet(self):
        return (await self.ask("ping"))["type"] == "pong"


@asynccontextmanager
async def talking(gateway, login=None):
    talk = Talk(gateway)
    try:
        if login is not None:
            talk.welcome = await talk.ask("hello", token=login.token)
            assert talk.welcome["type"] == "welcome", talk.welcome
        yield talk
    finally:
        talk.session.close()


def code(message):
    """Of a message or an HTTP response."""
    if isinstance(message, httpx.Response):
        message = message.json() if message.content else {}
    return message["error"]["code"] if isinstance(message, dict) and "error" in message else "ok"
