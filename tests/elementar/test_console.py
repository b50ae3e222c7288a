from rich.cells import cell_len
from rich.style import Style

from runebus.testing import Table
from runebus_domain.games.elementar import GAME
from runebus_domain.kernel import Span, plain
from tests.elementar.boards import Battle, always
from tests.elementar.playouts import played, wander


def screen(table):
    return plain(GAME.render(table.view(None), table.content)).splitlines()


def told(events):
    return [GAME.describe(event) for event in events if type(event) in GAME.events]


def bars(line):
    return [cell_len(line[:index]) for index, character in enumerate(line) if character == "|"]


def test_the_screen_shows_the_round_the_board_and_the_units():
    battle = Battle("a/L b/I F S z/S", a="flame_archer", b="phoenix", z="stone_golem")
    desert = [f"{y} |" + " 🌵 |" * 10 for y in range(1, 10)]
    assert screen(battle) == [
        "#" * 80,
        "                            ELEMENTARCLASH - Round 1",
        "#" * 80,
        "Active faction: 🔥 Fire",
        "Status: in progress",
        "",
        "    0    1    2    3    4    5    6    7    8    9",
        "0 | a  | b  | 🌲 | 🪨 | z  | 🌵 | 🌵 | 🌵 | 🌵 | 🌵 |",
        *desert,
        "",
        "Terrain:  🌋 Lava  🧊 Ice  🌲 Forest  🌵 Desert  🪨 Stone",
        "",
        "### Units ###",
        "a Flame Archer  HP  70/70   ATK 12  DEF  3  MOV 4  RNG 3  Pos (0, 0) 🌋 [ATK+3]",
        "b Phoenix       HP  80/80   ATK 10  DEF  4  MOV 5  RNG 1  Pos (1, 0) 🧊 [ATK+1] [DEF+1]",
        "z Stone Golem   HP 150/150  ATK  8  DEF 10  MOV 2  RNG 1  Pos (4, 0) 🪨 [DEF+2]",
        "Living units: 3/3",
        "=" * 80,
    ]


def test_the_screen_shows_spent_actions_the_fallen_and_the_stunned():
    changes = always("earthquake") | {"units.wind_dancer.hp": 1}
    battle = Battle("a . y z/S", a="phoenix", y="wind_dancer", z="sky_guardian", changes=changes)
    battle.move("a", 1, 0)
    battle.attack("a", "y")
    lines = screen(battle)
    assert lines[7].startswith("0 | 🌵 | a  | 🌵 | z  |")
    assert lines[-5].endswith("🌵 moved attacked")
    assert (lines[-4], lines[-2]) == ("y Wind Dancer   fallen", "Living units: 2/3")
    battle.end_turns()
    assert screen(battle)[-3].endswith("🪨 stunned")


def test_the_status_names_the_winner_or_the_draw():
    won, drawn = (Battle("a z", a="phoenix", z="wind_dancer", options={"round_limit": 1}) for _ in range(2))
    won.send("resign")
    drawn.end_turns(2)
    assert screen(won)[4] == "Status: game over, Air wins"
    assert screen(drawn)[4] == "Status: game over, a draw (round limit)"


def test_units_have_their_factions_colour_and_the_active_ones_stand_out():
    battle = Battle("a z", a="phoenix", z="frost_mage")
    assert {Span("a ", "bold reverse red"), Span("z ", "bold blue")} <= set(
        GAME.render(battle.state, battle.content)
    )


def test_the_grid_stays_aligned_and_the_screen_within_a_hundred_columns():
    units = [
        {"id": "x" * 30 + "_1", "type": "earthquake_titan", "at": [9, 0]},
        {"id": "Y", "type": "phoenix", "at": [0, 1]},
    ]
    long_ids = Table(GAME, {"units": units})
    assert screen(long_ids)[7].endswith("| xxx~_1 |")
    for tables in ([long_ids], wander(2)):
        for table in tables:
            lines = screen(table)
            assert max(map(cell_len, lines)) <= 100
            assert len({tuple(bars(line)) for line in lines[7:17]}) == 1
            for span in GAME.render(table.state, table.content):
                Style.parse(span.style)


def test_a_turn_is_told_in_short_sentences():
    changes = always("forest_fire") | {"units.frost_mage.hp": 12}
    battle = Battle("a I z/F", a="inferno_warrior", z="frost_mage", changes=changes)
    assert told(battle.changes[0].events + battle.move("a", 1, 0) + battle.attack("a", "z")) == [
        "Fire v Water: Fire moves first",
        "a moves from (0, 0) to (1, 0)",
        "The ground at (1, 0) turns to desert",
        "a hits z for 5 (15 base attack, -4 faction factor, -4 defence, -2 terrain defence), leaving 7 HP",
    ]
    assert told(battle.end_turns()) == [
        "",
        "Forest fire in the area from (0, 0) to (9, 9)",
        "The ground at (2, 0) turns to lava",
        "z loses 10 HP (forest fire), leaving 0",
        "z falls",
        "Water is eliminated",
    ]


def test_only_bookkeeping_goes_untold():
    events = [event for seed in range(6) for change in played(seed).changes for event in change.events]
    silent = {type(event).__name__ for event in events if told([event]) == [""]}
    assert "TurnEnded" in silent
    assert silent <= {"TurnEnded", "UnitsWithdrew", "BattleDrawn"}
