"""Content, scenarios and standard input, as people and engines write them."""

import json
import shutil
import subprocess
import sys
import tomllib

import msgspec
import pytest
from msgspec import inspect

from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError
from runebus.matches.scenario import parse_scenario, run_scenario
from tests.fuzz.world import FOLDERS, GAMES, bundled
from tests.input.engines import ENGINES, gamemaker
from tests.support.processes import runebus


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(FOLDERS[name].path, tmp_path / name)


def edited(folder, file, old, new):
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new, 1))
    return folder


def fault_in(name, folder):
    with pytest.raises(FileError) as raised:
        load_content(FOLDERS[name], folder)
    return str(raised.value).removeprefix(f"{folder}/")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["army", "elementar", "ledger", "matchmaking", "shop", "tcg"])
def test_content_that_an_engine_wrote_has_the_same_hash(copy, name, engine):
    folder = copy(name)
    parts = {field.name: field.type for field in inspect.type_info(FOLDERS[name].type).fields}
    for file in [*folder.rglob("*.toml"), *folder.rglob("*.json")]:
        data = (json if file.suffix == ".json" else tomllib).loads(file.read_text())
        shape = parts.get({"shop": "settings"}.get(file.stem, file.stem))
        if file.parent != folder:
            each = parts["banners" if name == "shop" else "cards"].value_type
            shape = each if name == "shop" else inspect.ListType(each)
        file.unlink()
        file.with_suffix(".json").write_text(json.dumps(engine(data, shape), default=str))
    assert msgspec.json.encode(load_content(FOLDERS[name], folder)) == msgspec.json.encode(bundled()[name])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_scenario_that_an_engine_wrote_plays_the_same(engine):
    def results(*lines):
        scenario = parse_scenario("\n".join(map(json.dumps, lines)))
        return msgspec.json.encode(list(run_scenario(scenario, GAMES, bundled()["army"])))

    start, move = {"game": "army", "seed": 7, "setup": {}}, {"seat": 0, "type": "recruit", "random": True}
    if engine is gamemaker:
        respelt = results(start | {"undo": None, "setup": {"formation": None}}, move | {"units": None})
    else:
        respelt = results(engine(start), engine(move | {"units": []}))
    assert respelt == results(start, move)
    assert b'"ok":false' not in respelt


@pytest.mark.parametrize(
    "date", ['"2024-01-01"', '" 2024/1/1"', "2024-01-01T00:00:00Z", '"2024-01-01 00:00"']
)
def test_a_date_is_a_date_quoted_or_not(copy, date):
    shop = load_content(FOLDERS["shop"], edited(copy("shop"), "shop.toml", "2024-01-01", date))
    assert shop == bundled()["shop"]
    assert shop.settings.rotation.starts == 19_723


@pytest.mark.parametrize(
    "date", ["2024", "20240101", '"01/02/2024"', '"2023-02-29"', "1969-12-31", "2024-01-01T00:00:00+09:00"]
)
def test_what_is_no_date_or_may_be_another_is_refused(copy, date):
    fault = fault_in("shop", edited(copy("shop"), "shop.toml", "2024-01-01", date))
    assert fault.startswith("shop.toml: rotation.starts: expected a UTC date")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "unit_attacked",
            "unit_atacked",
            '"unit_atacked" is not an event of elementar; did you mean unit_attacked?',
        ),
        (
            "match_finished",
            "match_finshed",
            'first_win.event: "match_finshed" is not an event of any installed',
        ),
        (
            '"elementar"',
            '"chess"',
            'first_blood.game: "chess" is not an installed game; expected one of: army',
        ),
        ('"elementar"', '"army"', 'first_blood.event: "unit_attacked" is not an event of army'),
        ("hp_after", "hp_aftr", 'first_blood.where: "hp_aftr" is not a field there; did you mean hp_after?'),
        ("hp_after = 0", 'hp_after = "0"', 'first_blood.where.hp_after: expected a whole number, not "0"'),
        ('"fallen"', '"falen"', 'warlord.each: "falen" is not a field there'),
        ('seat = "0"', 'seat = "seat"', 'warlord.seat: there is no "seat" in a list'),
        ("who.seat", "who.set", 'tarnished.seat: "set" is not a field there'),
        ("who.seat", "who", "tarnished.seat: expected the path of a seat's number"),
        ('"actor"', '"winner"', 'first_blood.credit: "winner" needs an event with `ranks`'),
        ('["ladder"]', "[]", "climber.modes: expected at least one mode"),
    ],
)
def test_an_achievement_that_nobody_could_earn_is_refused(copy, old, new, cause):
    fault = fault_in("matchmaking", edited(copy("matchmaking"), "achievements.toml", old, new))
    assert fault.startswith("achievements.toml: ")
    assert cause in fault


@pytest.mark.parametrize(
    ("name", "file", "saved_as"),
    [
        *(
            ("matchmaking", "achievements.toml", f"achievements{end}")
            for end in (".toml.txt", ".txt", "", ".tml", ".yaml", ".toml ", ".toml.bak", ".docx")
        ),
        ("shop", "banners/scarlet.toml", "banners/winter.txt"),
        ("tcg", "limgrave/helms.json", "limgrave/hats.json5"),
    ],
)
def test_a_misnamed_file_is_not_passed_over(copy, name, file, saved_as):
    folder = copy(name)
    (folder / file).rename(folder / saved_as)
    assert fault_in(name, folder).startswith(f"{saved_as}: this looks like content")


def test_content_check_names_an_edit_that_notepad_saved_beside_the_file(copy):
    folder = copy("matchmaking")
    shutil.copy(folder / "achievements.toml", folder / "achievements.toml.txt")
    said = runebus("content", "check", "matchmaking", folder, status=1).stderr
    assert "achievements.toml.txt: this looks like content" in said


def test_a_suffix_may_be_in_capitals(copy):
    folder = copy("tcg")
    (folder / "decks.json").rename(folder / "decks.JSON")
    assert load_content(FOLDERS["tcg"], folder) == bundled()["tcg"]


def test_a_scenarios_syntax_error_has_its_line_and_column():
    with pytest.raises(FileError, match=r"line 2: expected a colon after the key \(column 9"):
        parse_scenario('{"game": "army"}\n{"seat" 0}')


def test_notes_backups_and_a_linked_folder_do_no_harm(copy, tmp_path):
    folder = copy("shop")
    for name in ("README.md", "notes.txt", "LICENSE", "Thumbs.db", "shop.toml~", "shop.toml.bak", "shop.csv"):
        (folder / name).write_text("Ask before you change a price.")
    (folder / "banners").rename(tmp_path / "elsewhere")
    (folder / "banners").symlink_to(tmp_path / "elsewhere")
    assert load_content(FOLDERS["shop"], folder) == bundled()["shop"]


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        ("toml", "\na" + ".a" * 2_000 + " = 1", ", line 2: a dotted key has at most 32 parts"),
        ("toml", "[a" + ' . "a"' * 2_000 + "]", ", line 1: a dotted key has at most 32 parts"),
        ("toml", "[[a" + ".'='" * 2_000 + "]]", ", line 1: a dotted key has at most 32 parts"),
        ("toml", 'a = """x""""\nb = {a' + ".a" * 2_000 + " = 1}", ", line 2: a dotted key has at most"),
        ("toml", "a = " + "{a = " * 2_000, ", line 1: the data nests too deeply; the limit is 32 levels"),
        ("toml", "[a" + ".a" * 20 + "]\na" + ".a" * 20 + " = 1", ": a.a.a: the data nests too deeply"),
        ("toml", "a = 0x" + "f" * 100_000, ", line 1: a number, or a key without quotes, has at most 256"),
        ("toml", "a = [" + "1," * 200_000 + "]", ", line 1: the file may hold at most 200,000 keys"),
        ("toml", "a = [1, 18446744073709551616]", ": a[1]: the number does not fit in 64 bits"),
        ("toml", "\na = “x”", ", line 2: expected a value: text in straight quotes"),
        ("toml", "a =\xa01", ", line 1: U+00A0 is an invisible character"),
        ("toml", "a = 1,000", ", line 1: expected the line to end after the value"),
        ("toml", "a = 1\na = 2\n", ", line 2: this key has a value already"),
        ("json", "\n" + "[" * 100_000, ", line 2: the data nests too deeply"),
        ("json", "9" * 100_000, ", line 1: a number, or a key without quotes, has at most 256"),
        ("json", '{"a": 1,\n// why\n}', ", line 2: expected a key in double quotes; JSON has no comments"),
        ("json", '{"a": ["\\ud800"]}', ': a[0]: "\\ud800" has half of a character'),
        ("json", "", ": the file is empty"),
    ],
    ids=range(18),
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, suffix, text, cause):
    (tmp_path / f"terms.{suffix}").write_text(text)
    assert fault_in("ledger", tmp_path).startswith(f"terms.{suffix}{cause}")


def test_dots_and_brackets_in_text_and_comments_count_for_nothing(copy):
    noise = "[{a." * 40
    folder = copy("matchmaking")
    for old, quote in (
        ("Win a match.", '"'),
        ("Finish 50 matches.", "'"),
        ("Veteran", '"""'),
        ("Climber", "'''"),
    ):
        edited(folder, "achievements.toml", f'"{old}"', f"{quote}{noise}{quote} # {noise}")
    assert load_content(FOLDERS["matchmaking"], folder).achievements["veteran"].name == noise


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_standard_input_is_read_by_the_line_however_it_is_encoded(encoding):
    program = """if True:
        import asyncio
        from runebus.cli.play.keyboard import Keyboard
        from runebus.cli.flags.passwords import read_password
        async def ask():
            return await Keyboard().ask("")
        print(ascii([read_password(is_new=False), asyncio.run(ask())]))
    """
    typed = "\ufeffpass\u010aword \r\nmove \u00e9\r\n".encode(encoding)
    said = subprocess.run([sys.executable, "-c", program], input=typed, capture_output=True, check=True)
    assert said.stdout.splitlines()[-1] == rb"['pass\u010aword ', 'move \xe9']"


def test_a_first_line_shorter_than_a_byte_order_mark_is_not_held_back():
    program = "from runebus.host.content.text import read_line; print(read_line(9))"
    with subprocess.Popen([sys.executable, "-c", program], stdin=-1, stdout=-1) as process:
        process.stdin.write(b"1\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"1\n"
