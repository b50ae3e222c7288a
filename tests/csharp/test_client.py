import asyncio
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from runebus.client import BusClient
from tests.support.docs import code_blocks
from tests.support.dotnet import compile_program, dotnet, run_dotnet
from tests.support.gateway import gateway_on, gateway_process, listening
from tests.support.provider import CLIENT_ID, local_provider

PAGE = "docs/clients/csharp.md"
FRAMES = re.findall(
    r"public static void (\w+)", Path(__file__).with_name("program").joinpath("Frames.cs").read_text()
)


@pytest.mark.parametrize("name", FRAMES)
def test_on_one_thread_with_another_transport(check, name):
    check(f"Frames.{name}")


def test_callbacks_run_in_the_callers_context(check, up):
    check("Live.CallbacksRunInTheCallersContext", up.url)


async def test_every_way_to_log_in_and_out(check, url, redis):
    async with (
        local_provider() as provider,
        gateway_on(url, redis, oidc=(f"{provider.issuer}={CLIENT_ID}",)) as gateway,
        listening(gateway) as address,
    ):
        await asyncio.to_thread(check, "Live.Logins", address, provider.token())


async def test_the_sample_plays_a_match_to_its_end_through_a_killed_gateway(built, up, installed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    said = []

    def read_until(start):
        for line in sample.stdout:
            said.append(line)
            if line.startswith(start):
                return
        pytest.fail(f"The sample never said {start!r}: {said[-10:]}")

    with (
        gateway_process(up.redis, env=installed) as first,
        subprocess.Popen([dotnet(), built("PlayMatch"), first.url, "elementar"], **pipes) as sample,
    ):
        try:
            for answer in ("none", "1", ""):
                read_until("Your move?")
                print(answer, file=sample.stdin, flush=True)
            read_until("Your move?")
            first.kill()
            read_until("[Connecting]")
            # It chooses its next move with no gateway to send it to, and all the rest by itself.
            sample.stdin.close()
            with gateway_process(up.redis, port=urlsplit(first.url).port, env=installed):
                read_until("Your result")
                assert sample.wait() == 0
        finally:
            sample.kill()

    output = "".join(said)
    async with BusClient(up.redis) as bus:
        records = await bus.read(re.search(r"Playing (\S+)", output)[1])
    played = [record.version for record in records if record.actor.startswith("player.")]
    assert played == [int(version) for version in re.findall(r"Played as version (\d+)", output)]
    assert len(played) > 3
    assert output.count("[Open]") == 2
    assert output.endswith(f"at version {len(records)}.\n")


@pytest.mark.parametrize("number", range(len(code_blocks(PAGE, "csharp"))))
def test_the_pages_example_prints_what_the_page_says(built, up, tmp_path, number):
    (source := tmp_path / f"Example{number}.cs").write_text(code_blocks(PAGE, "csharp")[number])
    program = built("Checks")
    compile_program(source, program.parent)
    command = ["--runtimeconfig", program.with_suffix(".runtimeconfig.json"), program.with_stem(source.stem)]
    output = run_dotnet("exec", *command, env={**os.environ, "RUNEBUS_SERVER": up.url})
    assert output == code_blocks(PAGE, "text")[number]
