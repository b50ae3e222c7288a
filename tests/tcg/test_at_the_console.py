import re

from tests.support.processes import runebus


def test_a_player_deploys_undoes_and_plans_against_the_bot_and_the_replay_reads_well(url):
    keys = ["summon 1306 1", "u", "summon 205 2", "plan 2:charge", "plan", "2:heavy:2", "", "q"]
    setup = ("--seed", 5, "--setup", "decks=mistwood,academy", "--redis", url)
    screen = runebus("play", "tcg", *setup, stdin="\n".join(keys)).stdout

    assert "Undone: Seat 0 summons Runebear to slot 1" in screen
    assert "Warrior (slot 2): Shoulder Charge (heavy) at slot 2" in screen
    assert "Seat 1 draws 2 cards" in screen
    replay = runebus("replay", re.search(r"match\.0\.\w+", screen)[0], "--redis", url).stdout
    assert "Seat 0's Warrior in slot 2 charges" in replay
