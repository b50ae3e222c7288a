"""The Compose file's commands, settings and health checks, as plain processes on loopback."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml

from runebus.client.gateway import GatewayClient
from runebus.operations.status import read_status
from runebus.store.connection import connect
from runebus.store.embedded.binary import server_binary
from tests.deploy.tools import DEPLOY, compose_services
from tests.support.server import free_port
from tests.support.waiting import PATIENCE_SECONDS, eventually, wait_until

WEB = httpx.Client()


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """By service, its settings. Only addresses and mounted paths differ from the file's."""
    folder, port, services = tmp_path_factory.mktemp("compose"), free_port(), compose_services()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with ExitStack() as running:

        def start(command, **options):
            process = running.enter_context(subprocess.Popen(command, text=True, **options))
            running.callback(process.kill)
            return process

        store = services["redis"]
        (mount,) = [each for each in store["volumes"] if each["target"] == store["command"][1]]
        config = folder / "redis.conf"
        config.write_text(Path(mount["source"]).read_text().replace("dir /data", f'dir "{folder}"'))
        address = ["--bind", "127.0.0.1", "--port", str(port)]
        start([server_binary(), config, *store["command"][2:], *address], stdout=subprocess.DEVNULL)
        cli = server_binary().with_name(server_binary().name.replace("server", "cli"))
        check = store["healthcheck"]["test"][1].replace("valkey-cli", f'"{cli}" -p {port}')
        environment = os.environ | store["environment"]
        wait_until(
            lambda: not subprocess.run(check, shell=True, env=environment, capture_output=True).returncode
        )

        started = {}
        for name, service in services.items():
            if given := service.get("environment", {}).get("RUNEBUS_REDIS"):
                assert service["environment"]["RUNEBUS_ARCHIVE"] in [
                    each["target"] for each in service["volumes"]
                ]
                settings = os.environ | {key: value for key, value in service["environment"].items() if value}
                settings |= {
                    "PATH": path,
                    "RUNEBUS_REDIS": given.replace("@redis:6379", f"@127.0.0.1:{port}"),
                    "RUNEBUS_ARCHIVE": str(folder / "archive"),
                    "RUNEBUS_HOST": "127.0.0.1",
                    "RUNEBUS_PORT": "0",
                    "RUNEBUS_METRICS_PORT": "0",
                }
                process = start(["runebus", *service["command"]], env=settings, stdout=subprocess.PIPE)
                started[name] = process, settings
        for name, (process, settings) in started.items():
            ready = process.stdout.readline()
            assert ready.startswith("ready"), f"{name} didn't start"
            settings["RUNEBUS_PORT"] = re.search(r"http=\S+:(\d+)", ready)[1]
            settings["RUNEBUS_METRICS_PORT"] = re.search(r"metrics=\S+:(\d+)", ready)[1]
            check = services[name]["healthcheck"]["test"][1:]
            wait_until(lambda check=check, env=settings: not subprocess.run(check, env=env).returncode)
        yield {name: settings for name, (_, settings) in started.items()}


def get(url):
    return WEB.get(url, timeout=PATIENCE_SECONDS)


def url_of(settings):
    return f"http://127.0.0.1:{settings['RUNEBUS_PORT']}"


async def play(stack):
    async with GatewayClient(url_of(stack["gateway"])) as player:
        await player.join_as_guest()
        for kind, command, awaited in (
            ("album", {"type": "open_album"}, "seed_committed"),
            ("album", {"type": "pull", "banner": "standard", "seed": "s"}, "pull_delivered"),
            ("profile", {"type": "play_bot", "game": "army"}, "ticket_matched"),
        ):
            assert (await player.send(kind, command)).error is None
            async for update in player.follow(kind, after=0):
                if awaited in [event["type"] for event in update.events]:
                    break
        assert (await player.send(update.events[0]["match"], {"type": "resign"})).error is None


@pytest.mark.long
async def test_a_player_pulls_and_plays_and_the_store_is_set_up_to_lose_nothing(stack):
    await play(stack)
    async with connect(stack["match"]["RUNEBUS_REDIS"]) as redis:

        async def all_are_served():
            status = await read_status(redis)
            return status if all(lag.owner for lag in status.jobs) else None

        status = await eventually(all_are_served)
    assert (status.warnings, status.partitions, status.dead_letters) == ([], 4, {})


def test_every_service_answers_the_probes_of_kubernetes(stack):
    pod = yaml.safe_load((DEPLOY / "kubernetes/every-service.yaml").read_text())["spec"]["template"]["spec"]
    paths = [value["httpGet"]["path"] for key, value in pod["containers"][0].items() if key.endswith("Probe")]
    for settings in stack.values():
        for url in [url_of(settings) + path for path in paths]:
            wait_until(lambda url=url: get(url).status_code == 200)


def test_every_service_can_be_scraped_but_not_on_the_port_that_players_reach(stack):
    for settings in stack.values():
        assert (
            "runebus_store_up 1.0" in get(f"http://127.0.0.1:{settings['RUNEBUS_METRICS_PORT']}/metrics").text
        )
    assert get(url_of(stack["gateway"]) + "/metrics").status_code == 403
