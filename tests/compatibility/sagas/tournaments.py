"""The sagas of a tournament. Whoever opens the store aborts its matches until it has finished."""

import time

from runebus_contracts.players import stream_of
from tests.compatibility.driving import accepted, event_in
from tests.compatibility.mid_saga_logs import ending
from tests.compatibility.sagas.stage import SHORT_RACE, WHY, WINNING_MOVE, Saga, sent

JOIN = {"type": "join_tournament"}
CANCEL = {"type": "cancel_tournament", **WHY}
PAID = {"fee": 100, "currency": "gems", "rake": 5, "prizes": [{"items": {"golden_rune": 1}}]}
DAY_SECONDS = 24 * 60 * 60


async def _created(stage, entrants=0, **terms):
    stream, players = stage.name("tournament.0.t"), [stage.player() for _ in range(entrants)]
    terms = {"format": "swiss", **SHORT_RACE, **terms}
    await stage.operate(stream, {"type": "create_tournament", "terms": terms})
    for player in players:
        await accepted(stage.client, stream, JOIN, actor=player)
        await event_in(stage.client, stream, "entrant_joined", player=player)
    return stream, players


async def _running(stage, entrants, **terms):
    """Also gives its one match, and who is to move in that."""
    stream, players = await _created(stage, entrants, max_entrants=entrants, **terms)
    began = await event_in(stage.client, stream, "board_began")
    return stream, players, began["match"], began["players"][0]


def _refunded(player):
    return ending(stream_of(player, "wallet"), "currency_credited", purpose="entry_refund")


async def last_entry_and_start(stage):
    (stream, _), player = await _created(stage, 1, max_entrants=2, rounds=1, **PAID), stage.player()
    ends = [ending(stream_of(player, "wallet"), "price_paid"), ending(stream, "tournament_started")]
    return Saga([sent(stream, JOIN, player)], ends, [ending(stream, "board_began")])


async def unpaid_entry(stage):
    stream, _ = await _created(stage, fee=50_000)
    return Saga([sent(stream, JOIN, stage.player())], [ending(stream, "fee_declined")])


async def entry_withdrawn(stage):
    stream, (player,) = await _created(stage, 1, **PAID)
    return Saga([sent(stream, {"type": "withdraw_entry"}, player)], [_refunded(player)])


async def next_round(stage):
    """From its pairs on, a round goes as the first does."""
    stream, _, match, mover = await _running(stage, 3, rounds=2)
    return Saga([sent(match, WINNING_MOVE, mover)], [ending(stream, "round_paired", round=2)])


async def prizes(stage):
    stream, _, match, winner = await _running(stage, 2, format="knockout", **PAID)
    ends = [
        ending(stream, "tournament_finished"),
        ending(stream_of(winner, "wallet"), "currency_credited", purpose="prize"),
        ending(stream_of(winner, "inventory"), "bundle_given", purpose="prize"),
    ]
    told = ending(stream_of(winner, "inbox"), "notification_added", sort="prize")
    return Saga([sent(match, WINNING_MOVE, winner)], ends, [told])


async def cancellation(stage):
    stream, players, match, _ = await _running(stage, 2, format="knockout", **PAID)
    ends = [*map(_refunded, players), ending(match, "match_finished")]
    return Saga([sent(stream, CANCEL)], ends, [ending(match, "match_aborted")])


async def next_edition(stage):
    by, starts_at = stage.name("operator.o"), int(time.time() + DAY_SECONDS) * 1000
    stream = stage.name("tournament.0.t")
    series = {"starts_at": starts_at, "every_seconds": DAY_SECONDS, "editions": 2}
    create = {"type": "create_tournament", "terms": {"format": "swiss", **SHORT_RACE, **series}}
    await accepted(stage.client, stream, create, actor=by)
    created = ending("tournament", "tournament_created", by=by, edition=2)
    return Saga([sent(stream, CANCEL | {"keep_series": True})], [created])


STEPS = {
    last_entry_and_start: 10,
    unpaid_entry: 3,
    entry_withdrawn: 2,
    next_round: 4,
    prizes: 4,
    cancellation: 2,
    next_edition: 2,
}
