"""A file is either refused by name, or it works: what a loader takes must not crash a worker later."""

import json
from contextlib import suppress
from functools import cache

import msgspec
import pytest
from hypothesis import note

from runebus.errors import RunebusError
from runebus.host.content.data import read_data
from runebus.host.content.folder import read_files
from runebus.host.content.text import FileError
from runebus.matches.scenario import read_scenario, run_scenario
from runebus_domain.gacha import tier_odds
from runebus_domain.gacha.shop.files import read_banner
from runebus_domain.kernel.content import ContentError
from tests.fuzz.corpus import OPERATOR, PLAYERS, meet, positions, shop_around
from tests.fuzz.mutation import Words, damaged, mutated
from tests.fuzz.runs import fuzzed
from tests.fuzz.world import EVERY_SERVICE, FOLDERS, GAMES, World, bundled


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@cache
def good_files(name):
    root = FOLDERS[name].path
    files = {file: read_data(root / file) for file in read_files(root)}
    return files, Words(json.loads(msgspec.json.encode(list(files.values()))))


def a_changed_file(random, name, file, folder):
    """Its bytes are damaged, or its data is changed and saved as JSON."""
    files, words = good_files(name)
    if random.randrange(4) == 0:
        path = folder / file.replace("/", "-")
        path.write_bytes(damaged(random, (FOLDERS[name].path / file).read_bytes()))
    else:
        path = folder / "changed.json"
        path.write_bytes(msgspec.json.encode(mutated(random, files[file], words, random.randint(1, 2))))
    note(f"{name}/{file}: {path.read_bytes()!r}")
    return path


@pytest.mark.parametrize("name", FOLDERS)
@fuzzed(30)
def test_content_is_refused_by_name_or_can_be_played(name, folder, random):
    files, _ = good_files(name)
    file = random.choice(list(files))
    path = a_changed_file(random, name, file, folder)
    try:
        built = FOLDERS[name].build(files | {file: read_data(path)})
        for service in EVERY_SERVICE:
            service.check_content(bundled() | {name: built})
    except (ContentError, RunebusError):
        return
    stored = msgspec.json.decode(msgspec.json.encode(built), type=FOLDERS[name].type)
    world = World(**{name: stored})
    if name in GAMES:
        create = {"type": "create_match", "game": name, "seats": PLAYERS}
        if world.send("match.0.m", OPERATOR, create).ok:
            world.play_on("match.0.m", 30)
    if name not in GAMES or GAMES[name].collection:
        shop_around(world)
        meet(world, "tcg", "ladder", 2)


@fuzzed(60)
def test_a_banner_is_refused_by_name_or_has_odds(folder, random):
    file = random.choice([file for file in good_files("shop")[0] if file.startswith("banners/")])
    try:
        banner = read_banner(read_data(a_changed_file(random, "shop", file, folder)), file)
    except (ContentError, FileError):
        return
    assert len(json.loads(msgspec.json.encode(tier_odds(banner.tiers)))) == len(banner.tiers)


@cache
def good_scenario(game):
    sent = [each for group in positions()[game].values() for each in group]
    sent = [each.envelope for each in sorted(sent, key=lambda each: each.world.now)]
    moves = [
        {"seat": PLAYERS.index(each["actor"]), **each["command"]}
        for each in sent
        if each["stream"] == f"match.0.{game}" and each["actor"] in PLAYERS
    ]
    start = {"game": game, "seed": 7, "setup": {}, "seats": 2, "rated": False, "turn_seconds": 5}
    lines = [start, *moves[:6], {"seat": 0, "type": "undo"}, {"time_out": True}]
    return lines, Words(lines)


@pytest.mark.parametrize("game", GAMES)
@fuzzed(60)
def test_a_scenario_is_refused_by_line_or_gives_a_result_for_each_line(game, folder, random):
    lines, words = good_scenario(game)
    raw = "\n".join(map(json.dumps, _listed(mutated(random, lines, words, random.randint(0, 3))))).encode()
    path = folder / "scenario.jsonl"
    path.write_bytes(damaged(random, raw) if random.randrange(3) == 0 else raw)
    note(repr(path.read_bytes()))
    with suppress(FileError):
        scenario = read_scenario(path)
        assert len([msgspec.json.encode(result) for result in run_scenario(scenario, GAMES)]) == len(scenario)


def _listed(value):
    return value if isinstance(value, list) else [value]
