import json
import shutil

import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.matches.balance import Plan, play_matches
from runebus.matches.balance_figures import Played, Tally
from runebus_domain.games.elementar import GAME
from runebus_domain.kernel.intervals import wilson_interval
from tests.elementar.playouts import FRAIL
from tests.kit.example import lowball
from tests.support.processes import runebus


@pytest.mark.parametrize(("successes", "trials"), [(1, 29), (81, 263), (5, 10), (999, 1000)])
def test_wilsons_bounds_are_the_rates_from_which_the_result_is_1_96_deviations_away(successes, trials):
    low, high = wilson_interval(successes, trials)
    scores = [(successes / trials - p) / (p * (1 - p) / trials) ** 0.5 for p in (low, high)]
    assert scores == pytest.approx([1.959964, -1.959964])


def test_an_interval_reaches_the_ends_exactly_and_refuses_nonsense():
    assert (wilson_interval(0, 7)[0], wilson_interval(7, 7)[1], wilson_interval(0, 0)) == (0, 1, (0, 1))
    with pytest.raises(ValueError, match="3 successes in 2"):
        wilson_interval(3, 2)


def test_wins_draws_and_mirrors_are_counted_by_seat():
    tally = Tally()
    for ranks, units, moves in [((1, 2), ("aab", "b"), 2), ((1, 1), ("a", "b"), 4), ((2, 1), ("a", "a"), 9)]:
        tally.add(
            Played(ranks, "end", moves, 10 * moves, ["x", "x"], [{"unit": list(each)} for each in units])
        )
    figures = tally.figures()
    assert [
        (row.name, row.wins.count, row.wins.of, row.contested.count, row.contested.of, row.draws)
        for row in figures.traits["unit"]
    ] == [("a", 2, 4, 1, 2, 1), ("b", 1, 3, 0, 1, 1)]
    assert [(row.name, row.wins.count) for row in figures.seats] == [("0", 1), ("1", 1)]
    assert (figures.draws.count, figures.moves.mean, figures.moves.median, figures.events.most) == (
        1,
        5,
        4,
        90,
    )


def test_a_seed_gives_the_same_figures_on_any_number_of_cores():
    one, three, other = (
        play_matches(GAME, Plan(seed=seed), 10, content=FRAIL, workers=workers)
        for seed, workers in [(5, 1), (5, 3), (6, 1)]
    )
    assert one == three != other


def test_rotating_tells_a_better_bot_from_a_better_seat():
    game = replace(
        lowball.GAME, bots={"low": lambda turn: turn.moves[0], "high": lambda turn: turn.moves[-1]}
    )
    fixed, rotated = (
        play_matches(game, Plan(bots=["low", "high"], rotate=each), 10) for each in (False, True)
    )
    assert [row.wins.count for row in fixed.seats] == [10, 0]
    assert [row.wins.count for row in rotated.seats] == [5, 5]
    assert [(row.name, row.wins.count) for row in rotated.bots] == [("low", 10), ("high", 0)]


@pytest.mark.parametrize(
    ("plan", "matches", "workers", "cause"),
    [
        (Plan(), 0, 1, "matches must be 1 to"),
        (Plan(), 10**9, 1, "matches must be 1 to"),
        (Plan(), 4, 0, "workers must be 1 to"),
        (Plan(bots=["genius"]), 4, 1, "no bot 'genius'; it has tactician, novice, .*, random"),
        (Plan(bots=["random"] * 3), 4, 1, "each of the 2 seats"),
        (Plan(seats=9), 4, 1, "bad_seats"),
        (Plan(seats=10**12), 4, 1, "bad_seats"),
        (Plan(setups=[{"factions": ["fire", "wood"]}]), 4, 2, "wood.*seed '0/0'"),
    ],
)
def test_a_bad_plan_is_refused_by_name(plan, matches, workers, cause):
    with pytest.raises(RunebusError, match=cause):
        play_matches(GAME, plan, matches, workers=workers)


def test_the_command_tries_changed_data_and_varied_setups(tmp_path):
    units = shutil.copytree(GAME.content.path, tmp_path / "draft") / "units.toml"
    units.write_text(units.read_text().replace('"fire"\nhp = ', '"fire"\nhp = 1 # '))
    factions = 'factions=[["fire","water"],["air","fire"]]'
    arguments = ("balance", "elementar", "--matches", 6, "--vary", factions, "--content", units.parent)
    figures = json.loads(runebus(*arguments, "--json").stdout)
    wins = {row["name"]: (row["wins"]["count"], row["wins"]["of"]) for row in figures["traits"]["faction"]}
    assert wins == {"fire": (0, 6), "water": (3, 3), "air": (3, 3)}
    assert "0.0% (0.0% to 39.0%)" in next(
        line for line in runebus(*arguments).stdout.splitlines() if line.startswith("fire")
    )
