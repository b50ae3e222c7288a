"""The docs' examples, run as they are written."""

import json
import os
import re
import subprocess
import sys

import pytest

from runebus.cli.main import build_app
from runebus.store.embedded.binary import server_binary
from runebus.testing import check_game, given
from runebus_contracts.errors import Code
from runebus_domain.kernel import BotTurn, Collection, Opening, Result, Stakes, Turn
from tests.support.docs import code_blocks
from tests.support.processes import ROOT, RUNEBUS, runebus, until_ready
from tests.support.waiting import wait_until


@pytest.fixture
def up(own_server):
    with until_ready(*RUNEBUS, "up", "--redis", own_server.url, "--port", 0):
        yield own_server


def test_a_match_is_created_and_played_with_redis_cli_alone(up):
    server = server_binary()
    cli = server.with_name(server.name.replace("server", "cli"))
    publishing, reading = [
        block for block in code_blocks("docs/services/wire.md", "sh") if block.startswith("redis-cli")
    ]

    def shell(script):
        wrapped = f'redis-cli() {{ "{cli}" -p {up.port} "$@"; }}\n{script}'
        return subprocess.run(["bash", "-ec", wrapped], capture_output=True, text=True, check=True).stdout

    def finished_match():
        records = [json.loads(line) for line in shell(reading).splitlines() if line.startswith("{")]
        return records if len(records) == publishing.count("XADD") else None

    shell(publishing)

    records = wait_until(finished_match)
    assert [record["events"][0]["type"] for record in records[:4]] == [
        "match_created",
        "unit_moved",
        "reversed",
        "unit_moved",
    ]
    assert records[-1]["events"][-1]["ranks"] == [1, 2]
    assert "player.0.x7 wins" in runebus("replay", "match.0.k3f9", "--redis", up.url).stdout


def test_the_clients_example_prints_what_the_page_says(up):
    (program,), (output,) = (
        code_blocks("docs/services/bus-client.md", "python"),
        code_blocks("docs/services/bus-client.md", "text"),
    )
    environment = {**os.environ, "RUNEBUS_REDIS": up.url}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True) == output


def test_every_command_and_refusal_code_is_documented():
    commands = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [name for name in build_app() if name[0] != "-" and f"runebus {name}" not in commands] == []
    wire = (ROOT / "docs/services/wire.md").read_text()
    assert [code for code in Code if f"`{code}`" not in wire] == []


def test_the_game_that_opens_the_reference_keeps_every_law():
    example = {"__name__": __name__}
    exec(code_blocks("docs/games/reference.md", "python")[0], example)
    check_game(example["GAME"], matches=4)
    won = given(example["GAME"], *[example["Added"](2)] * 4).when(0, example["Add"](2))
    won.then_ranks(1, 2)


@pytest.mark.parametrize("struct", [Result, Opening, Turn, BotTurn, Stakes, Collection])
def test_the_games_reference_has_a_row_for_every_field(struct):
    page = (ROOT / "docs/games/reference.md").read_text()
    (table,) = re.findall(rf"(?m)^\| `{struct.__name__}` \|.*\n.*\n((?:\|.*\n)+)", page)
    named = [name for row in table.splitlines() for name in re.findall(r"`(\w+)", row.split("|")[1])]
    assert named == list(struct.__struct_fields__)
