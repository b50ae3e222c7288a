import asyncio
import json
import os
import re

import pytest

from runebus.host.games import find_game
from tests.support.processes import json_lines, runebus

AIR_AND_WATER = ("--setup", "factions=air,water", "--seed", 7)
PROMPT = "Action [M]ove | [A]ttack | [U]ndo | [R]edo | [E]nd turn | Re[s]ign | [Q]uit: "


def steps_of(cli, screen):
    stream = re.search(r"match\.0\.\w+", screen)[0]
    return json_lines(cli("replay", stream, "--json").stdout)


def test_a_player_moves_undoes_and_redoes_and_the_bot_answers(cli):
    keys = ["m", "a1", "2,0", "u", "R", "move A2 (1, 1)", "end turn", "q"]
    screen = cli("play", "elementar", *AIR_AND_WATER, stdin="\n".join(keys)).stdout

    assert PROMPT in screen
    assert "Unit (A1 A2 A3): a1" in screen
    assert "ELEMENTARCLASH - Round 2" in screen
    steps = steps_of(cli, screen)
    assert [step["command"]["type"] for step in steps[1:6]] == ["move", "undo", "redo", "move", "end_turn"]
    assert (steps[-1]["actor"], steps[-1]["command"]) == ("bot.tactician.1", {"type": "end_turn"})


@pytest.mark.long
def test_mistakes_are_explained_and_change_nothing(cli):
    keys = [
        "",
        "xyzzy",
        "help",
        "m a1 two 0",
        "m a1 2",
        "m a1 2 0 0",
        "a",
        "a a1 w1",
        "m",
        "",
        "u",
        "s",
        "n",
        "m \x1b[2J 1 1",
    ]
    screen = cli("play", "elementar", *AIR_AND_WATER, stdin="\n".join(keys)).stdout

    for complaint in (
        "Type one of",
        "all at once, as in: move A1 ",
        "whole numbers",
        "incomplete",
        "too many",
        "can't do that now",
        "Refused: W1",
    ):
        assert complaint in screen
    assert "\x1b" not in screen
    assert len(steps_of(cli, screen)) == 1


def test_three_play_at_one_keyboard_to_the_end(cli):
    screen = cli("play", "elementar", "--vs", "human,human", stdin="e\ns\ny\ns\ny\n").stdout

    steps = steps_of(cli, screen)
    assert [step["actor"] for step in steps[1:]] == steps[0]["command"]["seats"]
    assert f"{steps[1]['actor']} wins" in screen


@pytest.mark.long
async def test_a_saved_match_can_be_played_on(cli, duel):
    cli("play", "elementar", "--match", duel, "--vs", "random", stdin="u\ne\n")
    state = json_lines(cli("replay", duel, "--json").stdout)[-1]["state"]
    assert (state["units"]["A2"]["at"], state["round"]) == ([0, 1], 2)


def test_the_screen_is_in_colour_at_a_terminal(cli):
    environment = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    assert re.search(r"\x1b\[[\d;]+mA1", cli("play", "elementar", *AIR_AND_WATER, env=environment).stdout)


@pytest.mark.long
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("chess",), "no game called 'chess'"),
        (("elementar", "--vs", "genius"), "tactician, novice, search, search-easy, search-hard, random"),
        (("elementar", "--setup", "factions=fire,steam"), "steam"),
        (("elementar", "--setup", "{oops"), "--setup"),
    ],
)
def test_a_bad_start_is_named_and_creates_no_match(cli, arguments, cause):
    assert cause in cli("play", *arguments, status=1).stderr
    assert json.loads(cli("matches", "--json").stdout) == []


def test_after_a_result_a_new_game_has_the_same_setup_and_other_dice(cli):
    screen = cli("play", "elementar", *AIR_AND_WATER, stdin="s\ny\ny\ns\ny\nn\n").stdout

    assert screen.count("New game? [y/N]") == 2
    first, second = (steps_of(cli, stream)[0]["command"] for stream in re.findall(r"match\.0\.\w+", screen))
    assert first["setup"] == second["setup"] == {"factions": ["air", "water"]}
    assert first["seed"] != second["seed"]


async def test_a_game_that_was_installed_after_the_service_began_asks_for_a_restart(url, serving):
    async with serving([find_game("elementar")], lease_seconds=60):
        played = await asyncio.to_thread(runebus, "play", "army", "--redis", url, status=1)
    assert "restart `runebus up`" in played.stderr
