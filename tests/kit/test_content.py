import asyncio
import json
import shutil
import subprocess
import sys

import msgspec
import pytest

from runebus.bus.content.store import ContentStore
from runebus.errors import RunebusError
from runebus.extension.service import Service
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.exporting import write_files
from runebus.host.content.folder import read_files
from runebus.matches.service import match_service
from runebus.matches.table import content_at
from runebus.operations.audit import audit
from runebus.testing import Table, check_game
from runebus_contracts import keys
from runebus_domain.games.elementar import GAME
from runebus_domain.kernel import ContentFolder
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support.docs import code_blocks
from tests.support.processes import json_lines, runebus
from tests.support.wire import ANN, BOB

ADDITIONS = {
    "factions.toml": '[wood]\nprefix = "T"\nsymbol = "🌳"\ncolour = "green"\narmy = ["treant", "treant"]\n',
    "units.toml": '[treant]\nfaction = "wood"\nhp = 90\nattack = 14\ndefence = 6\nmovement = 3\nrange = 1\n',
    "terrain.toml": '[swamp]\nletter = "M"\nsymbol = "🐸"\ncolour = "green"\nshare = 10\ncost = 3\n'
    "effects.wood = { cost = 1, upkeep = 3 }\n",
}
WOOD = {"factions": ["wood", "fire"], "round_limit": 10}


@pytest.fixture
def expansion(tmp_path):
    """A fifth faction, a sixth terrain, and harder blows for all."""
    folder = shutil.copytree(GAME.content.path, tmp_path / "expansion")
    for name, addition in ADDITIONS.items():
        text = (folder / name).read_text().replace("share = 30", "share = 20")
        (folder / name).write_text(f"{text}\n{addition}")
    rules = folder / "rules.toml"
    rules.write_text(rules.read_text().replace("minimum_damage = 1", "minimum_damage = 40"))
    return folder


@pytest.mark.long
def test_a_fifth_faction_and_a_sixth_terrain_are_added_by_data_alone(expansion):
    content = content_at(GAME, expansion)
    assert (len(content.factions), len(content.terrain)) == (5, 6)
    assert check_game(GAME, [WOOD], matches=2, content=content).events["unit_moved"]
    scenario = json.dumps({"game": "elementar", "setup": WOOD})
    (started,) = json_lines(runebus("sim", "-", "--content", expansion, stdin=scenario).stdout)
    assert "".join(started["state"]["board"]).count("M") == 10
    assert started["state"]["units"]["T2"]["type"] == "treant"


async def test_a_match_begun_before_a_change_plays_on_replays_and_passes_audit(
    url, redis, client, serving, expansion
):
    catalogue, store = Catalogue([match_service({"elementar": GAME})]), ContentStore(redis)

    async def begin(setup, content=None):
        stream = await client.create_match("elementar", [ANN, BOB], setup=setup, seed=7)
        return stream, Table(GAME, setup, seed=7, content=content)

    async def play(stream, table, moves=10_000):
        """Each move on the bus must give what it gives at the table."""
        while moves and not table.finished:
            seat, moves = table.waiting[0], moves - 1
            command = table.bot_move(seat, "tactician")
            record = await client.send(stream, command, actor=(ANN, BOB)[seat])
            assert record.events == json.loads(msgspec.json.encode(table.play(seat, command).events))

    def replay():
        return runebus("replay", old[0], "--json", "--redis", url).stdout

    async with serving([GAME]):
        old = await begin({"factions": ["fire", "water"], "round_limit": 10})
        await play(*old, moves=5)
        before = replay()
        await catalogue.publish(store, "elementar", expansion, by="ann")
        new = await begin(WOOD, content_at(GAME, expansion))
        await play(*old)
        await catalogue.roll_back(store, "elementar", by="ann")
        await play(*new)
        with pytest.raises(RunebusError, match="wood"):
            await begin(WOOD)

    assert "unit_attacked" in (after := replay())
    assert after.startswith(before)
    report = await audit(redis, [MatchDecider({"elementar": GAME})])
    assert (report.redecided, report.differences) == (len(old[1].changes) + len(new[1].changes), [])


class Number(msgspec.Struct, frozen=True):
    value: int


@pytest.fixture
def number(tmp_path):
    def folder(value):
        (tmp_path / str(value)).mkdir(exist_ok=True)
        (tmp_path / str(value) / "value.json").write_text(str(value))
        return tmp_path / str(value)

    return folder


@pytest.fixture
def catalogue(number):
    """Two services, one of which insists that its `low` is at most the other's `high`."""

    def check(content):
        if content["low"].value > content["high"].value:
            raise RunebusError("low is above high")

    return Catalogue(
        [
            Service("one", content={"low": ContentFolder(Number, number(0))}, check_content=check),
            Service("two", content={"high": ContentFolder(Number, number(10))}),
        ]
    )


@pytest.fixture
def store(redis):
    return ContentStore(redis)


async def low(store):
    digest = await store.published("low")
    return digest and json.loads(await store.get(digest))["value"]


async def test_one_broken_folder_does_not_block_anothers_publish(store, number, tmp_path):
    folders = {"low": ContentFolder(Number, number(0)), "lost": ContentFolder(Number, tmp_path / "missing")}
    await Catalogue([Service("one", content=folders)]).publish(store, "low", number(2), by="ann")
    assert await low(store) == 2


async def test_rollbacks_go_step_by_step_to_the_bundled_content(catalogue, store, number):
    seen = []
    for value in (1, 2, None, 3, 3, 4, None, None, None):
        if value is None:
            await catalogue.roll_back(store, "low", by="bob", why="worse")
        else:
            await catalogue.publish(store, "low", number(value), by="ann")
        seen.append(await low(store))
        assert await catalogue.files(store, "low") == {"value.json": str(seen[-1] or 0)}
    assert seen == [1, 2, 1, 3, 3, 4, 3, 1, None]
    history = await store.history("low")
    assert [(each.number, each.by, each.why) for each in history[-1:]] == [(8, "bob", "worse")]
    assert await catalogue.files(store, "low", 2) == {"value.json": "2"}
    with pytest.raises(RunebusError, match="no publish to roll back"):
        await catalogue.roll_back(store, "low", by="bob")


async def test_several_publishes_are_taken_back_at_once(catalogue, store, number):
    for value in (1, 2, 3, 4):
        await catalogue.publish(store, "low", number(value), by="ann")
    for steps in (0, 5):
        with pytest.raises(RunebusError, match="1 to 4 steps"):
            await catalogue.roll_back(store, "low", steps, by="ann")
    await catalogue.roll_back(store, "low", 2, by="ann")
    assert await low(store) == 2
    await catalogue.roll_back(store, "low", None, by="ann")
    assert await low(store) is None


@pytest.mark.parametrize(
    ("name", "value", "why", "cause"),
    [
        ("low", 11, "", "low is above high"),
        ("high", -1, "", "low is above high"),
        ("low", "true", "", "value.json: expected a whole number"),
        ("middle", 1, "", "there is: high, low"),
        ("low", 1, "a\x1b[2J", "printable"),
        ("low", 1, "x" * 401, "at most 400"),
    ],
)
async def test_a_bad_publish_writes_nothing(catalogue, store, redis, number, name, value, why, cause):
    with pytest.raises(RunebusError, match=cause):
        await catalogue.publish(store, name, number(value), by="ann", why=why)
    assert await redis.keys("rb:{content}:*") == []


async def test_a_rollback_is_checked_against_what_others_have_published(catalogue, store, number):
    await catalogue.publish(store, "high", number(20), by="ann")
    await catalogue.publish(store, "low", number(15), by="ann")
    with pytest.raises(RunebusError, match="low is above high"):
        await catalogue.roll_back(store, "high", by="ann")


async def test_of_two_publishes_at_once_that_do_not_fit_together_one_is_refused(catalogue, store, number):
    outcomes = await asyncio.gather(
        catalogue.publish(store, "low", number(7), by="ann"),
        catalogue.publish(store, "high", number(3), by="bob"),
        return_exceptions=True,
    )
    assert [str(each) for each in outcomes if isinstance(each, Exception)] == ["low is above high"]
    assert len(await store.history("low") + await store.history("high")) == 1


async def test_content_that_the_rules_cannot_read_does_not_block_a_repair(catalogue, store, redis, number):
    for name in ("low", "high"):
        await redis.hset(keys.CURRENT_CONTENT, name, await store.put(b"{}"))
    await catalogue.publish(store, "low", number(1), by="ann")
    assert await low(store) == 1


@pytest.mark.parametrize("name", ["../up.toml", "/root.toml", "a/../../up.json", "script.sh"])
def test_an_export_stays_in_its_folder(tmp_path, name):
    with pytest.raises(RunebusError, match="not the name of a content file"):
        write_files(tmp_path / "out", {name: ""})


def test_an_export_overwrites_nothing(expansion):
    files = read_files(expansion)
    with pytest.raises(RunebusError, match="isn't empty"):
        write_files(expansion, {"units.toml": ""})
    assert read_files(expansion) == files


@pytest.mark.long
def test_the_pages_commands_run_as_written(url, tmp_path, monkeypatch):
    monkeypatch.setenv("RUNEBUS_REDIS", url)
    monkeypatch.setenv("RUNEBUS_BY", "ann")
    (commands,) = code_blocks("docs/games/content.md", "sh")
    script = f'runebus() {{ "{sys.executable}" -m runebus "$@"; }}\n{commands}'
    screen = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, text=True)
    assert "ann  Fire wins too often" in screen

    status = {line["name"]: line for line in json_lines(runebus("content", "status", "--json").stdout)}
    assert (status["elementar"]["content"], status["elementar"]["revision"]["number"]) == (None, 2)
    runebus("content", "export", "elementar", tmp_path / "again", "--revision", 1)
    assert read_files(tmp_path / "again") == read_files(tmp_path / "draft") != read_files(GAME.content.path)
