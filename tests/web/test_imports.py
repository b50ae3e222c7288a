"""The pages' scripts keep to the same boundaries as the Python modules."""

import os
import re
from pathlib import Path

import pytest

from runebus.host.deployment import find_deployment
from runebus.web import WEB

DEPLOYMENT = find_deployment(())
GAMES = {name: game.web for name, game in DEPLOYMENT.games.items() if game.web}
SERVICES = {name: service.web for name, service in DEPLOYMENT.services.items() if service.web}
PUBLIC = {"../../helpers.js", "../../console-helpers.js", "../../wire.js"}
# In code and in JSDoc: `from "x"`, `import "x"`, `import("x")` and `new URL("x"`.
IMPORT = re.compile(r"""(?:\bfrom |\bimport |\bimport\(|new URL\()["'`]([./][^"'`]*)["'`]""")


def scripts_in(folder):
    scripts = [file for file in folder.rglob("*") if file.suffix in (".js", ".ts")]
    assert scripts
    return scripts


def imports_that_leave(folder):
    return {
        path
        for script in scripts_in(folder)
        for path in IMPORT.findall(script.read_text())
        if not Path(os.path.normpath(script.parent / path)).is_relative_to(folder)
    }


@pytest.mark.parametrize("name", [*GAMES, *SERVICES])
def test_a_game_or_a_feature_imports_only_its_own_scripts_and_the_helpers(name):
    folder = (GAMES | SERVICES)[name]
    assert {"../../helpers.js"} <= imports_that_leave(folder) <= PUBLIC
    assert not [
        script for script in scripts_in(folder) if re.search(r"ui/(services|games)/", script.read_text())
    ]


def test_the_shell_and_the_console_import_nothing_of_a_feature_or_a_game():
    assert imports_that_leave(WEB) == imports_that_leave(WEB / "client") == set()
    named = re.compile(rf"(services|games)/({'|'.join([*GAMES, *SERVICES])})\b")
    assert [script for script in scripts_in(WEB) if named.search(script.read_text())] == []


def test_the_shell_and_the_console_name_no_game_and_no_page_of_a_feature():
    named = re.compile(
        rf"\b({'|'.join(GAMES)}|wallet|shop|album|ladder|ticket|invitation)s?\b", re.IGNORECASE
    )
    files = [file for folder in ("play", "console", "ui") for file in (WEB / folder).rglob("*.*")]
    assert {file.name: found for file in files if (found := named.findall(file.read_text()))} == {}
