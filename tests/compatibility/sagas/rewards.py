"""The sagas of streaks, gifts and seasons. Those of quests and achievements follow a match."""

import asyncio
import time

from runebus_contracts.leaderboards import ladder_board, period_stream
from runebus_contracts.players import stream_of
from tests.compatibility.driving import event_in
from tests.compatibility.mid_saga_logs import ending
from tests.compatibility.sagas.shop import KIT, arrivals
from tests.compatibility.sagas.stage import OPERATOR, WHY, WINNING_MOVE, Saga, own, sent
from tests.support.waiting import eventually


async def streak_claimed(stage):
    player = stage.player()
    paid = ending(stream_of(player, "wallet"), "runes_credited", purpose="streak")
    return Saga([own(player, "rewards", {"type": "claim_streak"})], [paid])


async def gift(stage):
    player, name = stage.player(), stage.name("g")
    await stage.operate(f"gift.0.{name}", {"type": "create_gift", "bundle": KIT, **WHY})
    receive = {"type": "receive_gift", "gift": name, "bundle": KIT, "by": OPERATOR, **WHY}
    return Saga(
        [sent(stream_of(player, "rewards"), receive, "service.rewards")],
        arrivals(player),
        [ending(stream_of(player, "inbox"), "notification_added")],
    )


async def season_scored(stage):
    _, match, players = await stage.race(rated=True)
    scored = [ending("board", "scores_added", scores={players[0]: 30})]
    return Saga([sent(match, WINNING_MOVE, players[0])], scored)


async def season_closed(stage):
    """A season that has been cut short. Its period hears of that at its next check, which begins the saga."""
    pairing, match, players = await stage.race(rated=True)
    await stage.win(match, players[0])
    await event_in(stage.client, pairing, "pairing_settled")
    season = (await stage.until(players[0], "profile", "result_recorded"))["season"]
    period = period_stream(ladder_board("race"), season["starts"])
    opened = await event_in(stage.client, period, "period_opened")
    ends = int(time.time()) + 1
    await asyncio.to_thread(stage.content.end_season, ends)
    await eventually(lambda: time.time() > ends)
    prizes = [ending(stream_of(each, "wallet"), "currency_credited", amount=7) for each in players]
    return Saga(
        [sent(period, {"type": "wake", "due": opened["check_at"]})],
        [ending(period, "period_closed"), ending(period, "places_awarded"), *prizes],
        [ending(stream_of(players[0], "inbox"), "notification_added", sort="prize")],
    )


STEPS = {streak_claimed: 3, gift: 3, season_scored: 4, season_closed: 5}
