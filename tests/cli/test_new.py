import subprocess
import sys
import tomllib

import pytest

from runebus.cli.commands.new import new
from runebus.cli.new_project import TEMPLATE, names_for
from runebus.cli.serving.reloading import _Sources, _words
from runebus.errors import RunebusError
from runebus.web.rules import read_rules
from runebus.web.site import read_site


@pytest.mark.parametrize(
    ("typed", "title", "game", "package"),
    [
        ("My Game", "My Game", "my-game", "my_game"),
        ("my-game", "My Game", "my-game", "my_game"),
        (" Zoë's  Café! ", "Zoë's Café!", "zoes-cafe", "zoes_cafe"),
        ("2048", "2048", "game-2048", "game_2048"),
        ("class", "Class", "class", "class_game"),
        ("random", "Random", "random", "random_game"),
        ("redis", "Redis", "redis", "redis_game"),
        ("runebus", "Runebus", "runebus", "runebus_game"),
    ],
)
def test_a_name_as_it_is_typed_gives_names_that_clash_with_nothing(typed, title, game, package):
    chosen = names_for(typed)
    assert (chosen.title, chosen.game, chosen.package) == (title, game, package)


def test_a_project_never_takes_the_place_of_an_installed_distribution():
    assert names_for("PyJWT").distribution == "pyjwt-game"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("Army", "an installed game is called army"),
        ("shop", "content is called shop"),
        ("囲碁", "no letter from a to z.*--title"),
        ("a" * 49, "1 to 48 characters"),
        ("", "give the project a name"),
        ("used", "used exists, and has notes.txt in it"),
        ("used/notes.txt", "can't write a project in used/notes.txt"),
    ],
)
def test_a_name_that_can_not_work_is_refused_and_nothing_is_written(tmp_path, monkeypatch, typed, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "used").mkdir()
    (tmp_path / "used/notes.txt").touch()
    with pytest.raises(RunebusError, match=message):
        new(typed)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["notes.txt", "used"]


def test_a_new_project_passes_its_own_tests_and_its_title_stays_text(tmp_path):
    (project := tmp_path / "import").mkdir()
    (project / ".git").mkdir()
    title = '*My* "<b>" \\ my_game & [a](b) #'
    new(str(project), title=title)
    assert read_site(project / "site").name == title
    assert read_rules(project / "src/import_game/web/rules.md").title == title
    assert tomllib.loads((project / "runebus.toml").read_text())["games"] == ["import"]
    assert (project / ".gitignore").read_text() == (TEMPLATE / "gitignore").read_text()
    command = [sys.executable, "-m", "pytest", "-q", "-o", "pythonpath=src"]
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert (
        "4 passed" in subprocess.run(command, cwd=project, env=alone, capture_output=True, text=True).stdout
    )


def test_reloading_heeds_the_site_but_not_the_store_a_log_or_an_editors_files(tmp_path):
    sources = _Sources(tmp_path / "site", tmp_path / "site/data")
    heeded = ["site", "site/site.toml", "site/pages/a.md", "site/logo.PNG"]
    ignored = ["site/data/a.json", "site/up.log", "site/.#a.md", "site/a.md~", "other.py"]
    assert [name for name in heeded + ignored if sources._matters(None, str(tmp_path / name))] == heeded


@pytest.mark.parametrize("port", [[], ["--port", "0"], ["--port=0"]])
def test_a_reloaded_server_keeps_its_port(port):
    assert _words(["up", *port, "--reload", "--games", "a"], "81") == ["up", "--games", "a", "--port=81"]
