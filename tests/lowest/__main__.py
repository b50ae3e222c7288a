"""For `make test-lowest`: uses each dependency once, as a user would. It needs none of the test tools."""

import asyncio
import json
import re
import tempfile
from collections import defaultdict
from contextlib import aclosing

import httpx

from runebus.client.gateway import GatewayClient
from tests.support.processes import ROOT, RUNEBUS, runebus, until_ready

PAGES = ("/readyz", "/", "/console/", "/client/runebus.js")


async def play(url: str) -> None:
    async with asyncio.timeout(120), GatewayClient(url) as client:
        await client.register("lowest", "a password for this run")
        await client.log_in("lowest", "a password for this run")
        for command in ({"type": "open_album"}, {"type": "pull", "banner": "standard", "seed": "1"}):
            assert (error := (await client.send("album", command)).error) is None, error
        async with aclosing(client.follow("album", after=0, include=["view"])) as updates:
            async for update in updates:
                if any(event["type"] == "pull_delivered" for event in update.events):
                    return
    raise AssertionError("the subscription ended")


def browse(url: str) -> None:
    """Every page, and every route of the contract. Most refuse an empty request, but none may crash."""
    with httpx.Client(base_url=url, trust_env=False, timeout=60, follow_redirects=True) as http:
        for page in PAGES:
            http.get(page).raise_for_status()
        token = http.post("/v1/guests").raise_for_status().json()["token"]
        http.headers["authorization"] = f"Bearer {token}"
        command = {"id": "1", "stream": "wallet", "command": {"type": "open_wallet"}}
        assert http.post("/v1/commands", json=command).raise_for_status().json()["version"] == 1
        routes = json.loads((ROOT / "contracts/openapi.json").read_text())["paths"]
        values = defaultdict(lambda: "1", game="tcg", stream="wallet")
        for method in ("get", "post"):
            for path in (path for path in routes if method in routes[path]):
                answer = http.request(method, path.format_map(values))
                assert answer.status_code < 500, f"{method} {path}: {answer.text}"


def main(data: str) -> None:
    def run(*words: str) -> str:
        print("runebus", *words, flush=True)
        return runebus(*words, "--data", data).stdout

    assert "runebus replay" in run("demo")
    print("runebus up, and a player at its gateway", flush=True)
    with until_ready(*RUNEBUS, "up", "--data", data, "--port", 0, "--retain-seconds", 0) as up:
        url = re.search(r"http=(\S+)", up.ready)[1]
        asyncio.run(play(url))
        browse(url)
        run("status")
        up.terminate()
        assert up.wait() == 0
    assert "elementar" in run("sql", "SELECT game FROM matches")
    run("backup", f"{data}/lowest.backup")
    run("audit")
    assert "Usage" in runebus("--help").stdout
    print("The lowest versions work.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="runebus-lowest-") as folder:
        main(folder)
