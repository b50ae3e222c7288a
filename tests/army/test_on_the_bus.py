import asyncio
import json
import re

import pytest

from runebus.matches.reader import MatchReader
from runebus_domain.games.army import GAME
from tests.army.armies import PLAY_OUT, STEP, battle, played_out, recruit
from tests.support.processes import json_lines, runebus
from tests.support.wire import ANN, BOB

HORDE = "infantry " * 200


async def test_a_long_battle_is_played_out_in_pieces_while_other_matches_go_on(client, serving, redis, url):
    async with serving([GAME]):
        long, other = [
            await client.create_match("army", [ANN, BOB], setup={"budget": 10_000}, seed=0) for _ in range(2)
        ]
        await asyncio.gather(*(client.send(long, recruit(HORDE), actor=actor) for actor in (ANN, BOB)))
        assert (await client.send(long, PLAY_OUT, actor=BOB)).ok
        assert (await client.send(other, recruit("mage"), actor=ANN)).ok
        assert (await client.send(long, STEP, actor=ANN)).error.code == "match_busy"
        reader = MatchReader(redis)
        last = [step async for step in reader.follow(await reader.step_at(long, 4))][-1]

    table = battle(HORDE, HORDE)
    played_out(table)
    assert (last.state.state, last.record.version) == (table.state, len(table.changes))
    assert json.loads(runebus("audit", "--json", "--redis", url).stdout)["ok"]


@pytest.mark.long
def test_a_player_recruits_steps_and_plays_out_and_can_then_begin_a_new_game(url):
    keys = ["recruit", "infantry 100", "1x100", "", "s", "u", "r", "p", "y", "recruit random", "q"]
    setup = ("--setup", "budget=10000", "--setup", "archer_range=2")
    screen = runebus("play", "army", *setup, "--redis", url, stdin="\n".join(keys)).stdout

    first, second = re.findall(r"match\.0\.\w+", screen)
    steps = json_lines(runebus("replay", first, "--json", "--redis", url).stdout)
    by_bot = [step["command"]["type"] for step in steps if step["actor"].startswith("bot.")]
    assert by_bot == ["recruit"]
    assert [step["command"]["type"] for step in steps[3:8]] == ["step", "undo", "redo", "play_out", "wake"]
    assert "infantry x200; 5,000 of 10,000 left" in screen
    assert re.search(r"earlier events.* wins \(army destroyed\).*New game\?.*Recruiting", screen, re.DOTALL)
    assert len(screen.splitlines()) < 250
    assert first != second


def test_two_at_one_keyboard_recruit_in_secret(url):
    keys = ["recruit mage 2", "", "recruit knight", "q"]
    screen = runebus("play", "army", "--vs", "human", "--redis", url, stdin="\n".join(keys)).stdout

    second_players_screen = screen.partition("Pass the keyboard to seat 1")[2].partition("recruit knight")[0]
    assert "Army A (seat 0): ready" in second_players_screen
    assert "mage" not in second_players_screen
