import json

import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.extension import GAMES, Service
from runebus.host.checks import check_services
from runebus.web import listing
from runebus.web.listing import ui_files
from runebus.web.rules import read_rules

RULES = "# The *Race*\n\nRun to\nthe `end`.\n\n- <b>fast</b> ![a map](map.png)\n\n[no](javascript:alert(1))\n"


def installed(files):
    return json.loads(files["installed.js"].removeprefix(b"export default ").removesuffix(b";\n"))


def race(web):
    return {"race": replace(GAMES["race"], web=web)}


def test_a_games_folder_is_served_without_its_hidden_and_python_files(tmp_path):
    for name in (
        "view.js",
        "cover.png",
        "art/a.svg",
        ".env",
        ".git/config",
        "__init__.py",
        "__pycache__/a.pyc",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    files = ui_files(race(tmp_path), {})
    assert {name for name in files if name.startswith("games/")} == {
        f"games/race/{name}" for name in ("view.js", "cover.png", "art/a.svg")
    }
    assert installed(files)["games"] == {
        "race": {
            "title": None,
            "summary": None,
            "goal": None,
            "cover": "cover.png",
            "scripts": ["view.js"],
            "rules": False,
            "earlier": [],
        }
    }


def test_a_view_that_is_put_among_our_own_files_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "WEB", tmp_path)
    assert installed(ui_files(race(None), {}))["games"] == {}
    (tmp_path / "ui/games/race").mkdir(parents=True)
    (tmp_path / "ui/games/race/view.js").touch()
    files = ui_files(race(None), {})
    assert "games/race/view.js" in files
    assert installed(files)["games"]["race"]["scripts"] == ["view.js"]


def test_a_folder_that_the_package_lacks_is_refused_by_name(tmp_path):
    with pytest.raises(RunebusError, match=r"the game race has no view\.js"):
        ui_files(race(tmp_path / "web"), {})
    with pytest.raises(RunebusError, match=r"the service clans has neither play\.js nor console\.js"):
        check_services([Service("clans", web=tmp_path / "web")], ())
    with pytest.raises(RunebusError, match="the service clans needs a Path in `web`"):
        check_services([Service("clans", web="web")], ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_rules_read_the_same_however_they_are_saved_and_their_markup_stays_text(tmp_path, encoding, newline):
    (file := tmp_path / "rules.md").write_text(RULES, encoding, newline=newline)
    rules = read_rules(file)
    assert (rules.title, rules.summary) == ("The Race", "Run to the end.")
    assert rules.body[1:] == [
        ("ul", {}, [("li", {}, ["<b>fast</b> ", ("img", {"src": "map.png", "alt": "a map"}, [])])]),
        ("p", {}, ["[no](javascript:alert(1))"]),
    ]
