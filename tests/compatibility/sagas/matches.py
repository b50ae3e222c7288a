"""The sagas that begin a match, settle it and void it.

A pairing has a deadline. In a store that has lain for longer it may fail, and its tickets may expire.
"""

from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import stream_of
from tests.compatibility.driving import accepted, event_in
from tests.compatibility.mid_saga_logs import ending
from tests.compatibility.sagas.stage import SHORT_RACE, WHY, WINNING_MOVE, Saga, own, sent

LADDER = {"type": "join_queue", "game": "tcg", "mode": "ladder", "bid": 1_000}
POT = {"fee": 100, "currency": "gems", "rake": 5}
VOID = {"type": "void_match", **WHY}


def _tickets(requests):
    profiles = [stream_of(player, "profile") for player in requests]
    return Saga(
        [own(player, "profile", request) for player, request in requests.items()],
        [ending(each, "ticket_matched", "ticket_closed") for each in profiles],
        [ending(each, "ticket_matched") for each in profiles],
    )


async def casual_queue(stage):
    return _tickets({stage.player(): {"type": "join_queue", "game": "army"} for _ in range(2)})


async def staked_queue(stage):
    return _tickets({await stage.collector(): LADDER for _ in range(2)})


async def queue_with_a_pot(stage):
    join = {"type": "join_queue", "game": "army", "mode": "ladder", "fee": {"gems": 101}}
    return _tickets({await stage.named(): join for _ in range(2)})


async def bot_match(stage):
    return _tickets({stage.player(): {"type": "play_bot", "game": "army"}})


async def invitation(stage):
    invited = await stage.do(stage.player(), "profile", {"type": "invite", "game": "army"})
    return _tickets({stage.player(): {"type": "accept_invitation", "code": invited["code"]}})


async def rematch_asked(stage):
    pairing, match, (winner, loser) = await stage.race()
    await stage.win(match, winner)
    await event_in(stage.client, pairing, "pairing_settled")
    return Saga(
        [own(loser, "profile", {"type": "rematch"})],
        [ending(stream_of(winner, "profile"), "rematch_noted", wanted=True)],
        [ending(stream_of(winner, "inbox"), "notification_added", sort="rematch")],
    )


async def started_by_a_server(stage):
    pairing, players = stage.name("pairing.0.mm-s"), [stage.player(), stage.player()]
    return Saga(
        [sent(pairing, {"type": "start_match", "seats": players, **SHORT_RACE, "pot": POT})],
        [ending(pairing, "players_seated", "pairing_failed")],
        [ending(stream_of(each, "profile"), "match_assigned") for each in players],
    )


async def unpaid_pot(stage):
    """Only one of the two can pay, and gets their fee back."""
    pairing, players = stage.name("pairing.0.mm-s"), [stage.player(), stage.player()]
    wallet = stream_of(players[0], "wallet")
    await stage.operate(wallet, {"type": "grant_runes", "amount": 1_000, "currency": "gems", **WHY})
    start = {"type": "start_match", "seats": players, **SHORT_RACE, "pot": POT | {"fee": 1_500}}
    return Saga(
        [sent(pairing, start)], [ending(pairing, "pairing_failed")], [ending(wallet, "hold_released")]
    )


async def pot_won(stage):
    """It is also a first win, which is an achievement, and a win for the day's quest."""
    pairing, match, (winner, _) = await stage.race(pot=POT)
    wallet = stream_of(winner, "wallet")
    ends = [
        ending(pairing, "pairing_settled"),
        ending(wallet, "currency_credited", purpose="pot"),
        ending(wallet, "runes_credited", purpose="achievement"),
    ]
    return Saga(
        [sent(match, WINNING_MOVE, winner)], ends, [ending(wallet, "runes_credited", purpose="quest")]
    )


async def pot_aborted(stage):
    pairing, match, players = await stage.race(pot=POT)
    released = [ending(stream_of(each, "wallet"), "hold_released") for each in players]
    return Saga(
        [sent(match, {"type": "abort_match", **WHY})], [ending(pairing, "pairing_settled"), *released]
    )


async def pot_voided(stage):
    """The winner loses the quest's reward too."""
    pairing, match, (winner, loser) = await stage.race(pot=POT)
    await stage.win(match, winner)
    await event_in(stage.client, pairing, "pairing_settled")
    await stage.until(winner, "wallet", "runes_credited", purpose="quest")
    ends = [
        ending(stream_of(winner, "wallet"), "currency_debited", purpose="correction"),
        ending(stream_of(loser, "wallet"), "currency_credited", purpose="correction"),
        ending(stream_of(winner, "wallet"), "taken_back"),
        *(ending(stream_of(each, "profile"), "result_voided") for each in (winner, loser)),
    ]
    return Saga([sent(pairing, VOID)], ends)


async def _duel(stage):
    players = [await stage.collector() for _ in range(2)]
    async with stage.queue:
        for player in players:
            await stage.do(player, "profile", LADDER)
        for player in players:
            matched = await stage.until(player, "profile", "ticket_matched")
    return matched["match"], players


async def staked_duel_resigned(stage):
    match, (loser, winner) = await _duel(stage)
    ends = [
        ending(pairing_of(match), "pairing_settled"),
        ending(stream_of(winner, "wallet"), "runes_credited", purpose="payout"),
    ]
    return Saga([sent(match, {"type": "resign"}, loser)], ends)


async def staked_duel_voided(stage):
    match, (loser, winner) = await _duel(stage)
    await accepted(stage.client, match, {"type": "resign"}, actor=loser)
    await event_in(stage.client, pairing_of(match), "pairing_settled")
    ends = [
        ending(pairing_of(match), "match_voided"),
        ending(stream_of(loser, "wallet"), "runes_credited", purpose="correction"),
        *(ending(stream_of(each, "profile"), "result_voided") for each in (winner, loser)),
    ]
    return Saga([sent(pairing_of(match), VOID)], ends)


STEPS = {
    casual_queue: 8,
    staked_queue: 14,
    queue_with_a_pot: 10,
    bot_match: 8,
    invitation: 8,
    rematch_asked: 3,
    started_by_a_server: 8,
    unpaid_pot: 6,
    pot_won: 8,
    pot_aborted: 4,
    pot_voided: 4,
    staked_duel_resigned: 8,
    staked_duel_voided: 2,
}
