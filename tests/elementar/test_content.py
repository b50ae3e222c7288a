import re
import shutil

import msgspec
import pytest

from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError
from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from runebus_domain.games.elementar.model import abilities
from runebus_domain.kernel import ContentError, plain
from tests.elementar.boards import CONTENT, FILES, Battle, content_with, steps

EXPANSION = {
    "units.shade": {"faction": "night", "hp": 50, "attack": 10, "defence": 1, "movement": 3, "range": 1},
    "factions.night": {
        "prefix": "N",
        "symbol": "🌑",
        "colour": "magenta",
        "army": ["shade", "shade"],
        "against": {"fire": 200},
    },
    "terrain.desert.share": 20,
    "terrain.swamp": {
        "letter": "M",
        "symbol": "🐸",
        "colour": "#336633",
        "share": 10,
        "cost": 4,
        "effects": {"night": {"cost": 1, "attack": 3}},
    },
}


def test_a_fifth_faction_and_a_sixth_terrain_are_only_data():
    table = Table(GAME, {"factions": ["night", "fire"]}, content=content_with(EXPANSION))
    assert list(table.state.units) == ["N1", "N2", "F1", "F2", "F3"]
    assert "".join(table.state.board).count("M") == 10
    assert "🐸 Swamp" in plain(GAME.render(table.state, table.content))
    assert table.play_out(["tactician"] * 2).reason == "last_faction_standing"


def test_a_new_faction_and_terrain_have_their_effects():
    battle = Battle("a M z", a="shade", z="phoenix", changes=EXPANSION)
    assert battle.move("a", 1, 0)[0].cost == 1
    assert battle.attack("a", "z")[0].damage == 20 + 3 - 4


@pytest.fixture
def scratch_hooks(monkeypatch):
    for hook in abilities.HOOKS:
        monkeypatch.setattr(hook, "functions", dict(hook.functions))
        monkeypatch.setattr(hook, "needs", dict(hook.needs))


@pytest.mark.usefixtures("scratch_hooks")
def test_a_new_ability_is_one_registered_function():
    @abilities.DEFENDING.register("amount")
    def parry(ability, attacker, target):
        return -ability.amount if attacker.type.range == 1 else 0

    @abilities.RESTING.register("amount")
    def regenerate(ability, fighter):
        return ability.amount

    changes = {
        "units.wind_dancer.abilities": [{"name": "parry", "amount": 4}, {"name": "regenerate", "amount": 3}]
    }
    battle = Battle("a z", a="inferno_warrior", z="wind_dancer", changes=changes)
    assert steps(battle.attack("a", "z")) == {"base_attack": 15, "defence": -3, "abilities": -4}
    battle.end_turns(2)
    assert battle.hp("z") == 70 - 8 + 3


def test_content_survives_being_stored_even_after_use():
    assert CONTENT.gaits
    assert msgspec.json.decode(msgspec.json.encode(CONTENT), type=GAME.content.type) == CONTENT


def test_the_order_of_entries_in_a_file_changes_no_roll():
    backward = GAME.content.build({name: dict(reversed(data.items())) for name, data in FILES.items()})
    tables = [Table(GAME, seed=1, seats=4, content=content) for content in (CONTENT, backward)]
    for table in tables:
        table.play_out(["tactician"] * 4)
    assert tables[0].changes[1:] == tables[1].changes[1:]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("units.phoenix.hp", 0, "phoenix.hp: expected a whole number from 1 to"),
        ("units.phoenix.attack", 10.5, "not 10.5"),
        ("units.phoenix.defense", 4, "unknown field `defense`"),
        ("units.phoenix.faction", "fir", "phoenix.faction: 'fir' is not one of: fire, water, earth, air"),
        ("units.phoenix.abilities", [{"name": "swim"}], "phoenix.abilities: 'swim' is not one of"),
        ("units.phoenix.abilities", [{"name": "rebirth"}], "phoenix.abilities: rebirth needs `amount`"),
        ("units.phoenix.abilities", [{"name": "ignore_cover", "terrain": "fog"}], "terrain: 'fog' is not"),
        ("factions", {}, "at least 2 factions"),
        ("factions.air.prefix", "F", "air.prefix: fire has 'F' already"),
        ("factions.air.prefix", "A1", "prefix"),
        ("factions.air.army", ["phoenix"], "air.army: 'phoenix' is not one of: wind_dancer"),
        ("factions.air.army", ["wind_dancer"] * 4, "air.army: 4 units, but `starts`"),
        ("factions.air.army", [], "army"),
        ("factions.air.against", {"wood": 50}, "air.against: 'wood' is not one of"),
        ("factions.air.abilities", [{"name": "swim"}], "air.abilities: 'swim' is not one of"),
        ("factions.air.colour", "sky", "colour"),
        ("terrain.ice.letter", "L", "ice.letter: lava has 'L' already"),
        ("terrain.ice.symbol", "❄️", "symbol: '❄️' must be one double-width character"),
        ("terrain.ice.share", 16, "share: the shares add up to 101, not 100"),
        ("terrain.ice.cost", 0, "cost"),
        ("terrain.ice.effects.wood", {}, "ice.effects: 'wood' is not one of"),
        ("terrain.ice.effects.fire.becomes", "mud", "ice.effects.fire.becomes: 'mud' is not one of"),
        ("dynamic_events.geyser.terrain", "mud", "geyser.terrain: 'mud' is not one of"),
        ("dynamic_events.geyser.becomes", "mud", "geyser.becomes: 'mud' is not one of"),
        ("dynamic_events.geyser.width", 11, "width"),
        ("modifiers.fury.stat", "luck", "stat"),
        ("rules.starts", [[[0, 0]]] * 4, "starts: [0, 0] is given twice"),
        ("rules.starts", [[[0, 0]]], "starts"),
        ("rules.modifier_chance.most", 101, "modifier_chance.most"),
    ],
)
def test_a_mistake_in_the_content_names_its_file_and_cause(path, value, cause):
    changes = {path: value, "units": {}} if path == "factions" else {path: value}
    with pytest.raises(ContentError, match=rf"^{path.split('.')[0]}\.toml: .*{re.escape(cause)}"):
        content_with(changes)


def test_a_designers_folder_is_checked_as_it_loads(tmp_path):
    folder = shutil.copytree(GAME.content.path, tmp_path / "content")
    units = folder / "units.toml"
    units.write_text(units.read_text().replace('"forest"', '"forrest"'))
    with pytest.raises(
        FileError, match=r"units\.toml: flame_archer\.abilities\.ignore_cover\.terrain: 'forrest'"
    ):
        load_content(GAME.content, folder)
