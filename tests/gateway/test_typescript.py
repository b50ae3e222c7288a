"""What `runebus contracts` writes for TypeScript, compiled against the installed npm package."""

import os
import random
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from runebus.contract_files.files import type_sets
from runebus.contract_files.views import view_type
from runebus.host.deployment import find_deployment
from runebus.matches.table import Table
from runebus.testing.legality import offered
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.viewer import visible_events
from tests.gateway import odd_game
from tests.support.docs import code_blocks
from tests.support.node import run_tsc, with_package
from tests.support.processes import ROOT, runebus

ENTRY_POINTS = """[runebus.games]
odd-game = tests.gateway.odd_game:GAME
untyped = tests.gateway.odd_game:UNTYPED
"""


def really_sent(game):
    """A module that gives a match's views, events and moves their types."""
    table, chance, sent = Table(game, seed=1, seats=2), random.Random(1), []
    for step in range(12):
        if not table.finished:
            seat = chance.choice(table.waiting)
            table.play(seat, move := chance.choice(offered(table, seat, Dice(str(step)))))
            sent.append(("Command", move))
    sent += [("View", game.view(table.match.state, seat)) for seat in (0, None)]
    sent += [("Event", each) for change in table.changes for each in visible_events(game, change.events, 0)]
    lines = [f"({msgspec.json.encode(value).decode()}) satisfies Game.{root};" for root, value in sent]
    return "\n".join([f'import type * as Game from "./contracts/typescript/games/{game.name}.js";', *lines])


def test_the_sample_and_real_messages_compile_and_slips_do_not_even_in_a_strangers_game(tmp_path):
    (installed := tmp_path / "site/odd-1.dist-info").mkdir(parents=True)
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: odd\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(ENTRY_POINTS)
    environment = os.environ | {"PYTHONPATH": f"{installed.parent}{os.pathsep}{ROOT}"}
    said = runebus("contracts", with_package(tmp_path), env=environment).stdout
    assert "untyped has an untyped view" in said
    assert "odd-game has an untyped view" not in said

    shutil.copy(Path(__file__).with_name("misspelt.mts"), tmp_path)
    (tmp_path / "sample.mts").write_text(*code_blocks("docs/clients/javascript.md", "ts"))
    for game in find_deployment().games.values():
        if game.listed:
            (tmp_path / f"{game.name}.mts").write_text(really_sent(game))
    assert run_tsc(*tmp_path.glob("*.mts"), *tmp_path.glob("contracts/**/*.ts"), cwd=tmp_path) == ""


def test_every_bundled_view_has_a_type():
    deployment = find_deployment()
    assert [
        each.name for each in type_sets(deployment, deployment.games.values()) if not each.roots["View"]
    ] == []


def test_a_views_type_is_its_return_annotation():
    class Viewer:
        def __call__(self, state: "OnlyForMypy", seat) -> list[int]: ...  # noqa: F821

    def unresolved(state, seat) -> "OnlyForMypy": ...  # noqa: F821

    def not_json(state, seat) -> Viewer: ...

    example = {}
    exec(*code_blocks("docs/clients/types.md", "python"), example)
    assert view_type(example["view"]) is example["ClubView"]
    assert view_type(partial(odd_game.view, None)) is odd_game.Seen
    assert view_type(Viewer()) == list[int]
    assert [view_type(each) for each in (unresolved, not_json, lambda state, seat: 1)] == [Any] * 3
