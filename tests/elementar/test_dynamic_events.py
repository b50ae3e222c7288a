from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from tests.elementar.boards import FILES, Battle, always, names, only

MIXED = "a/F b/I c/S d/L F"
UNITS = {"a": "wind_dancer", "b": "sky_guardian", "c": "stone_golem", "d": "terra_shaman"}


def test_a_forest_fire_turns_forest_to_lava_and_takes_ten_from_units_on_it():
    battle = Battle(MIXED, **UNITS, changes=always("forest_fire"))
    battle.end_turns()
    assert battle.state.board[0] == "LISLLDDDDD"
    assert [battle.hp(unit) for unit in "abcd"] == [60, 85, 150, 75]


def test_a_geyser_takes_eight_from_units_on_ice_and_leaves_the_ice():
    battle = Battle(MIXED, **UNITS, changes=always("geyser"))
    battle.end_turns()
    assert battle.state.board[0] == "FISLFDDDDD"
    assert [battle.hp(unit) for unit in "abcd"] == [70, 77, 150, 75]


def test_an_earthquake_stops_units_on_stone_from_moving_and_attacking():
    battle = Battle(MIXED, **UNITS, changes=always("earthquake"))
    assert [event.unit for event in only("unit_stunned", battle.end_turns())] == ["c"]
    assert [battle.move("c", 2, 1), battle.attack("c", "b")] == ["unit_stunned"] * 2
    assert {getattr(move, "unit", None) for move in battle.legal_moves(1)} == {"d", None}


def test_a_stun_costs_exactly_the_next_turn_whoever_was_moving():
    # Each seed puts the quakes in other rows; the unit must be stunned if one hit it since its last turn.
    quakes = {"dynamic_events": {"earthquake": FILES["dynamic_events.toml"]["earthquake"]}, "modifiers": {}}
    cases = set()
    for seed in range(4):
        battle = Battle("a/S . z", a="stone_golem", z="phoenix", changes=quakes, seed=seed)
        for _ in range(19):
            hits = tuple("unit_stunned" in names(battle.end_turns()) for _ in range(2))
            assert bool(battle.reach("a")) == (not any(hits))
            cases.add(hits)
    assert cases >= {(False, False), (True, False), (False, True)}


def test_every_turn_ends_with_one_of_three_events_on_one_row():
    seen = set()
    for seed in range(8):
        table = Table(GAME, seed=seed)
        while not table.finished:
            before = table.state.board
            events = table.play(table.waiting[0], {"type": "end_turn"}).events
            for struck in only("dynamic_event_struck", events):
                row = struck.region.y
                assert struck.region.cells() == [(x, row) for x in range(10)]
                burnt = before[row].replace("F", "L") if struck.name == "forest_fire" else before[row]
                assert table.state.board == (*before[:row], burnt, *before[row + 1 :])
                seen.add((struck.name, row))
            assert len(only("dynamic_event_struck", events)) == 1
    assert seen == {(name, row) for name in ("forest_fire", "geyser", "earthquake") for row in range(10)}


def test_an_event_can_strike_a_rectangle():
    blight = {"terrain": "desert", "becomes": "stone", "width": 3, "height": 2}
    battle = Battle("a z", a="phoenix", z="stone_golem", changes={"dynamic_events": {"blight": blight}})
    (struck,) = only("dynamic_event_struck", battle.end_turns())
    stone = {(x, y) for y, row in enumerate(battle.state.board) for x in range(10) if row[x] == "S"}
    assert stone == {(struck.region.x + dx, struck.region.y + dy) for dx in range(3) for dy in range(2)}


def test_the_dead_are_not_struck_again():
    changes = always("geyser") | {"units.wind_dancer.hp": 8}
    battle = Battle("a/I b z", a="wind_dancer", b="sky_guardian", z="phoenix", changes=changes)
    assert "unit_died" in names(battle.end_turns())
    assert names(battle.end_turns()) == ["turn_ended", "dynamic_event_struck", "turn_started"]
