from collections import Counter

import msgspec
import pytest

from runebus.testing import SetupRefused, Table
from runebus_domain.games.elementar import GAME
from tests.elementar.boards import FACTIONS, FILES, content_with

DESERT = ["D" * 10] * 10
DUEL = ["fire", "water"]


def unit(name="X", kind="phoenix", at=(0, 0)):
    return {"id": name, "type": kind, "at": at}


FOE = unit("Y", "frost_mage", (5, 5))


def test_four_armies_start_in_their_corners_in_the_order_of_the_tables():
    state = Table(GAME, {"factions": FACTIONS}).state
    assert [(name, each.type, each.seat, each.at) for name, each in state.units.items()] == [
        ("F1", "inferno_warrior", 0, (0, 0)),
        ("F2", "flame_archer", 0, (0, 1)),
        ("F3", "phoenix", 0, (0, 2)),
        ("W1", "tide_guardian", 1, (7, 0)),
        ("W2", "frost_mage", 1, (7, 1)),
        ("W3", "wave_rider", 1, (7, 2)),
        ("E1", "stone_golem", 2, (0, 7)),
        ("E2", "terra_shaman", 2, (0, 8)),
        ("E3", "earthquake_titan", 2, (0, 9)),
        ("A1", "wind_dancer", 3, (7, 7)),
        ("A2", "storm_caller", 3, (7, 8)),
        ("A3", "sky_guardian", 3, (7, 9)),
    ]


def test_the_corner_goes_with_the_seat_and_the_id_with_the_faction():
    units = Table(GAME, {"factions": ["air", "fire"]}).state.units
    assert (units["A1"].at, units["F1"].at) == ((0, 0), (7, 0))


def test_the_state_has_the_published_shape_as_json():
    state = msgspec.json.decode(msgspec.json.encode(Table(GAME, {"factions": DUEL, "board": DESERT}).state))
    assert state["board"] == DESERT
    assert state["units"]["W2"].items() >= {"type": "frost_mage", "hp": 60, "at": [7, 1]}.items()


def test_each_seed_shuffles_the_same_shares_into_another_board():
    boards = {Table(GAME, seed=seed).state.board for seed in range(10)}
    assert len(boards) == 10
    for board in boards:
        assert [len(row) for row in board] == [10] * 10
        assert Counter("".join(board)) == {"D": 30, "F": 20, "S": 20, "L": 15, "I": 15}


def test_other_shares_can_be_asked_for():
    board = Table(GAME, {"terrain_shares": {"ice": 99, "lava": 1}}).state.board
    assert Counter("".join(board)) == {"I": 99, "L": 1}


def test_starting_on_ice_does_not_melt_it():
    table = Table(GAME, {"factions": DUEL, "board": ["I" * 10] * 10})
    table.play(0, {"type": "end_turn"})
    assert table.state.board == ("I" * 10,) * 10


@pytest.mark.parametrize("rated", [False, True])
def test_factions_are_dealt_at_random_when_none_are_chosen(rated):
    deals = {Table(GAME, seed=seed, rated=rated).state.factions for seed in range(80)}
    assert deals == {(one, other) for one in FACTIONS for other in FACTIONS if one != other}


def test_units_without_factions_are_dealt_among_the_seats():
    deals = {Table(GAME, {"units": [unit(), FOE]}, seed=seed).state.factions for seed in range(10)}
    assert deals == {("fire", "water"), ("water", "fire")}


def test_a_unit_may_stand_on_every_cell():
    units = [unit(f"u{n}", "phoenix" if n else "stone_golem", (n % 10, n // 10)) for n in range(100)]
    assert len(Table(GAME, {"factions": ["fire", "earth"], "units": units}).state.units) == 100


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"factions": ["fire", "wood"]}, "factions: there is no 'wood'; there are fire, water, earth, air"),
        ({"factions": ["fire", "fire"]}, "factions: fire is given twice"),
        ({"factions": ["fire"]}, "factions: 1 given for 2 seats"),
        ({"factions": []}, "factions: 0 given for 2 seats"),
        ({"factions": "fire"}, "factions: expected a list"),
        ({"board": DESERT[:9]}, "board: 9 rows, not 10"),
        ({"board": []}, "board: 0 rows, not 10"),
        ({"board": [*DESERT[:9], "DDD"]}, "board: row 9 has 3 letters, not 10"),
        ({"board": ["DDxDDDDDDD", *DESERT[:9]]}, "board: 'x' at (2, 0) is no terrain"),
        ({"board": DESERT, "terrain_shares": {"ice": 100}}, "either this or a board"),
        ({"terrain_shares": {"mud": 100}}, "terrain_shares: there is no 'mud'"),
        ({"terrain_shares": {"ice": 99}}, "they add up to 99, not 100"),
        ({"terrain_shares": {}}, "they add up to 0, not 100"),
        ({"terrain_shares": {"ice": 101, "lava": -1}}, "terrain_shares.ice: expected"),
        ({"units": [unit(""), FOE]}, "an id is 1 to 32 letters"),
        ({"units": [unit("x" * 33), FOE]}, "an id is 1 to 32 letters"),
        ({"units": [unit("X\n"), FOE]}, r"not 'X\n'"),
        ({"units": [unit("\x1b[2J"), FOE]}, r"not '\x1b[2J'"),
        ({"units": [unit("Y"), FOE]}, "the id Y is given twice"),
        ({"units": [unit(kind="dragon"), FOE]}, "X has the unknown type 'dragon'"),
        ({"units": [unit(at=(-1, 0)), FOE]}, "X is off the board at (-1, 0)"),
        ({"units": [unit(at=(0, 10)), FOE]}, "X is off the board at (0, 10)"),
        ({"units": [unit(at=(5, 5)), FOE]}, "X and Y are both at (5, 5)"),
        ({"units": [unit()] * 101}, "a list of at most 100 items"),
        ({"units": [unit()]}, "2 seats need units of 2 factions, not of 1"),
        ({"factions": DUEL, "units": []}, "fire has a seat but no unit"),
        ({"factions": DUEL, "units": [unit()]}, "water has a seat but no unit"),
        ({"factions": ["fire", "air"], "units": [unit(), FOE]}, "Y belongs to water, which has no seat"),
        ({"round_limit": 0}, "round_limit: expected"),
        ({"round_limit": 1001}, "round_limit: expected"),
        ({"random_events": "no"}, "random_events: expected true or false"),
        ({"fractions": DUEL}, "unknown field `fractions`"),
    ],
)
def test_a_bad_setup_is_refused_with_its_cause(setup, cause):
    with pytest.raises(SetupRefused) as refused:
        Table(GAME, setup)
    assert refused.value.refusal.code == "bad_setup"
    assert cause in refused.value.refusal.message


@pytest.mark.parametrize("setup", [{"factions": DUEL}, {"board": DESERT}, {"units": [unit(), FOE]}])
def test_a_rated_match_lets_nobody_choose_an_advantage(setup):
    with pytest.raises(SetupRefused, match=f"bad_setup: {next(iter(setup))}: a rated match"):
        Table(GAME, setup, rated=True)


@pytest.mark.parametrize("seats", [1, 5])
def test_a_match_takes_two_to_four_seats(seats):
    with pytest.raises(SetupRefused, match="takes 2 to 4 seats"):
        Table(GAME, seats=seats)


def test_content_with_fewer_factions_than_seats_is_refused():
    changes = {
        "factions": {name: FILES["factions.toml"][name] | {"against": {}} for name in DUEL},
        "units": {name: each for name, each in FILES["units.toml"].items() if each["faction"] in DUEL},
        "terrain.forest.effects": {},
        "terrain.stone.effects": {},
    }
    with pytest.raises(SetupRefused, match="the content has only 2 for 3 seats"):
        Table(GAME, seats=3, content=content_with(changes))
