import re
import tomllib
from dataclasses import fields

import pytest

from runebus.extension import Aggregate, CommandHooks, Reactor, Service, Store, Watch, cli
from tests.support.docs import code_blocks
from tests.support.processes import ROOT, RUNEBUS, runebus, until_ready
from tests.support.waiting import eventually

PAGES = ("docs/services/reference.md", "docs/services/commands.md")


@pytest.mark.long
async def test_the_pages_service_runs_as_it_is_written(url, client, tmp_path, monkeypatch):
    for page in PAGES:
        (source,) = code_blocks(page, "python")
        (tmp_path / source.split()[1]).write_text(source)
    (project,) = map(tomllib.loads, code_blocks(PAGES[0], "toml"))
    target = project["project"]["entry-points"]["runebus.services"]["stamps"]
    (metadata := tmp_path / "stamps-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: stamps\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[runebus.services]\nstamps = {target}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    with until_ready(*RUNEBUS, "serve", "match", "stamps", "--redis", url):
        await client.create_match("elementar", ["player.0.ann", "bot.random.1"])
        await eventually(lambda: client.read("passport.0.ann"))

    assert runebus("stamps", "player.0.ann", "--redis", url).stdout == "Stamps: 1\n"
    runebus("audit", "--redis", url)


def test_the_pages_name_every_field_and_member():
    quoted = " ".join(re.findall(r"`([^`\n]+)`", "".join((ROOT / page).read_text() for page in PAGES)))
    names = [
        field.name for cls in (Service, Aggregate, Reactor, Watch, CommandHooks) for field in fields(cls)
    ]
    names += [
        name for name in (*vars(Store), *vars(cli.CliContext), *cli.__all__) if not name.startswith("_")
    ]
    assert set(names) - set(re.findall(r"\w+", quoted)) == set()
