"""A season that has ended and paid, one that lasts a century, and boards with no end."""

import time
from datetime import UTC, datetime

from tests.compatibility.stage import publish_with

# Long enough for a publish and a match on a busy machine.
FIRST_SEASON_SECONDS = 20
SEASONS = """
[elementar]
starts = {}
then = [{{ starts = {}, every = "100 years" }}]
reset = {{ keep_percent = 50 }}
rewards = [{{ top = 1, reward = {{ currencies = {{ gems = 100 }} }} }}]
"""
WINS = "board.0.wins-0"
BOARDS = """
[sellers]
name = "Sellers"
text = "Sell items."
kind = "inventory"
event = "items_sold"
score = "sum"

[wins]
name = "Wins"
text = "Win matches."
event = "match_finished"
credit = "winner"
score = "sum"
min_moves = 1
"""
TABLES = {
    "board_ranks": "period, player, score, final, rank",
    "board_prizes": "period, player, rank, bundle",
}


async def live_through(stage):
    starts = int(time.time())
    times = (starts, starts + FIRST_SEASON_SECONDS)
    past, present = (f"board.0.ladder-elementar-{each}" for each in times)
    seasons = SEASONS.format(*(datetime.fromtimestamp(each, UTC).isoformat() for each in times))
    publish_with(stage.url, "leaderboards", {"seasons.toml": seasons, "boards.toml": BOARDS})
    await _win(stage, "first-season", "cat", "dan")
    await stage.does("cat", "inventory", "sell_items", item="golden_rune")
    await stage.event(past, "places_awarded")
    await _win(stage, "second-season", "cat", "dan")
    await stage.sees("cat", "profile", "trophies_reset")
    voided = await _win(stage, "off-the-board", "eve", "dan")
    await stage.event(WINS, "scores_added", cause=voided)
    await stage.operate("void", voided)
    await stage.event(WINS, "scores_removed")
    return {"present": present}


def questions(cast, facts):
    return [
        ("boards", "show", "elementar"),
        ("boards", "show", "elementar", "--period", "1"),
        ("boards", "show", "sellers"),
        ("boards", "show", "wins"),
        ("leaderboard", "elementar"),
        ("profile", cast["cat"]),
    ]


async def carry_on(stage, facts):
    before = len(await stage.client.read(facts["present"]))
    await _win(stage, "later-season", "cat", "dan")
    await stage.event(facts["present"], "scores_added", after=before)


async def _win(stage, token, winner, loser):
    match = await stage.start_match(token, winner, loser, rated=True)
    await stage.send(match, "end_turn", actor=winner)
    await stage.resign(match, loser)
    return match
