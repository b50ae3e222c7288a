"""Finding or installing Firefox, and driving it by WebDriver BiDi, which it speaks without a driver."""

import asyncio
import base64
import itertools
import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import asynccontextmanager, suppress

from websockets.asyncio.client import connect

from runebus.errors import RunebusError
from runebus.store.embedded.binary import Program, find_binary
from tests.support.browser import NoBrowser, apt_installers, install
from tests.support.waiting import eventually

SETTING = "FIREFOX"
FIREFOX = Program(
    name="Firefox",
    commands=("firefox-esr", "firefox"),
    oldest_major_version=0,
    package="firefox >=128",
    advice=f"Put one on PATH, or name it in {SETTING}",
)
PREFERENCES = {
    **dict.fromkeys(
        (
            *("app.normandy.enabled", "app.update.auto", "extensions.update.enabled"),
            *("datareporting.healthreport.uploadEnabled", "datareporting.policy.dataSubmissionEnabled"),
            *("toolkit.telemetry.enabled", "toolkit.telemetry.unified", "browser.region.update.enabled"),
            *("network.captive-portal-service.enabled", "network.connectivity-service.enabled"),
            *("browser.safebrowsing.malware.enabled", "browser.safebrowsing.phishing.enabled"),
            *("media.gmp-manager.updateEnabled", "dom.push.connection.enabled", "browser.newtabpage.enabled"),
            *(
                "network.proxy.failover_direct",
                "network.proxy.allow_bypass",
                "dom.ipc.processPrelaunch.enabled",
            ),
        ),
        False,
    ),
    "network.dns.disablePrefetch": True,
    "network.trr.mode": 5,
    "ui.prefersReducedMotion": 1,
}
_MIDDLE = """(selector, text) => {
    const element = [...document.querySelectorAll(selector)].find(
        (each) => each.checkVisibility() && !each.disabled && each.textContent.includes(text));
    if (!element) return null;
    element.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2].map(Math.round);
}"""
# A click that misses must do nothing.
_WATCH_CLICK = """(selector, text) => {
    removeEventListener("click", window.watchClick, true);
    window.wasHit = false;
    window.watchClick = (click) => {
        window.wasHit ||= !!click.target.closest(selector)?.textContent.includes(text);
        if (!window.wasHit) click.preventDefault(), click.stopPropagation();
    };
    addEventListener("click", window.watchClick, true);
}"""


def find_firefox():
    if named := os.environ.get(SETTING):
        if path := shutil.which(named):
            return path
        raise NoBrowser(f"{SETTING} is {named!r}, which is not a program")
    failures = install(lambda: any(map(shutil.which, FIREFOX.commands)), apt_installers("firefox-esr"))
    try:
        return find_binary(FIREFOX)
    except RunebusError as error:
        raise NoBrowser(f"{error}. {failures}") from None


@asynccontextmanager
async def open_firefox(path, profile):
    """Gives a `Firefox` that can reach nothing but loopback."""
    with socket.socket() as dead_end:
        # Whatever it still wants from elsewhere goes to a proxy that takes no connection.
        dead_end.bind(("127.0.0.1", 0))
        preferences = PREFERENCES | {"network.proxy.type": 1}
        for kind in ("http", "ssl"):
            preferences[f"network.proxy.{kind}"], preferences[f"network.proxy.{kind}_port"] = (
                dead_end.getsockname()
            )
        lines = [
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()
        ]
        (profile / "user.js").write_text("".join(lines))
        command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        environment = {**os.environ, "HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"}

        def address():
            assert process.poll() is None, "Firefox didn't start"
            with suppress(FileNotFoundError, ValueError):
                return "ws://{ws_host}:{ws_port}/session".format_map(
                    json.loads((profile / "WebDriverBiDiServer.json").read_text())
                )

        with subprocess.Popen(command, env=environment, process_group=0) as process:
            try:
                async with connect(await eventually(address), max_size=None, proxy=None) as remote:
                    firefox = Firefox(remote)
                    await firefox.ask(
                        "session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}}
                    )
                    await firefox.ask(
                        "session.subscribe", events=["log.entryAdded", "network.responseCompleted"]
                    )
                    yield firefox
            finally:
                # The program may be a script that starts the real one.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


class Firefox:
    """It shows one tab at a time. `errors` has that tab's, and `answers` each URL's last status."""

    def __init__(self, remote):
        self._remote = remote
        self._ids = itertools.count(1)
        self.errors, self.answers = [], {}

    async def ask(self, method, **params):
        await self._remote.send(
            json.dumps({"id": (id := next(self._ids)), "method": method, "params": params})
        )
        while (message := json.loads(await self._remote.recv())).get("id") != id:
            event = message.get("params", {})
            if event.get("level") == "error":
                self.errors.append(event["text"])
            elif "response" in event:
                self.answers[event["response"]["url"]] = event["response"]["status"]
        assert message["type"] == "success", message
        return message["result"]

    @asynccontextmanager
    async def visiting(self, url):
        """As a new person, with nothing stored."""
        person = await self.ask("browser.createUserContext")
        self._tab = (await self.ask("browsingContext.create", type="tab", **person))["context"]
        await self.ask(
            "browsingContext.setViewport", context=self._tab, viewport={"width": 1280, "height": 800}
        )
        self.errors, self.answers = [], {}
        await self.ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")
        try:
            yield
        finally:
            await self.ask("browser.removeUserContext", **person)

    async def call(self, function, *texts):
        """What a JavaScript function returns, as JSON has it."""
        answer = await self.ask(
            "script.evaluate",
            expression=f"JSON.stringify(({function})(...{json.dumps(texts)}) ?? null)",
            target={"context": self._tab},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    async def find(self, selector, text=""):
        """Waits for an element that is shown, is enabled and has this text in it, and gives its middle."""
        try:
            return await eventually(lambda: self.call(_MIDDLE, selector, text))
        except TimeoutError:
            shown = await self.call("() => document.body.innerText")
            raise AssertionError(f"no {selector} with {text!r} in {shown!r}; errors: {self.errors}") from None

    async def click(self, selector, text=""):
        """With the mouse, and again if the page was drawn anew under it."""

        async def hit():
            x, y = await self.find(selector, text)
            await self.call(_WATCH_CLICK, selector, text)
            steps = [{"type": "pointerMove", "x": x, "y": y}]
            steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
            mouse = {"type": "pointer", "id": "mouse", "actions": steps}
            await self.ask("input.performActions", context=self._tab, actions=[mouse])
            return await self.call("() => window.wasHit")

        await eventually(hit)

    async def has_fetched(self, url):
        # Events are read only while an answer is awaited.
        await self.ask("session.status")
        return url in self.answers

    async def screenshot(self, path):
        picture = await self.ask("browsingContext.captureScreenshot", context=self._tab)
        await asyncio.to_thread(path.write_bytes, base64.b64decode(picture["data"]))
