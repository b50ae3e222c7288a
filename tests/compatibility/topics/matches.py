"""Matches with pots, banks of time, items, asides and offers of a draw, and an invitation that lasts."""

from runebus_contracts.matchmaking_pairing import pairing_of
from tests.compatibility.stage import WEEK, still_lasts

CONTENT = {"matchmaking": {"pots.toml": '[elementar.private]\nfee = 20\ncurrency = "gems"\nrake = 10'}}
FEE = {"gems": 20}
POT = {"fee": 20, "currency": "gems", "rake": 10}
BANK = {"seconds": WEEK, "increment_seconds": 5}
TABLES = {
    "pot_seats": "match, player, currency, fee, won, returned",
}


async def live_through(stage):
    won = await stage.start_match("pot-won", "cat", "dan", pot=POT, bank=BANK)
    await stage.send(won, "match_offer_draw", actor="dan")
    await stage.send(won, "match_decline_draw", actor="cat")
    await stage.resign(won, "dan")
    await stage.does("cat", "profile", "rematch", match=won)
    await stage.sees("dan", "profile", "rematch_noted")
    await stage.does("dan", "profile", "decline_rematch", match=won)
    await stage.sees("cat", "profile", "ticket_closed", code="rematch_declined")

    live = await stage.start_match("pot-live", "cat", "dan", pot=POT, bank=BANK)
    for name in ("cat", "dan"):
        await stage.send(live, "end_turn", actor=name)
    await stage.send(live, "match_aside", actor="dan", name="hello")
    await stage.send(live, "match_offer_draw", actor="cat")

    used = await _invite(stage)
    await stage.resign(await _accept(stage, used["code"]), "dan")
    withdrawn = await _invite(stage)
    await stage.does("eve", "profile", "withdraw_invitation")
    await stage.event(withdrawn["ticket"]["lobby"], "invitation_closed")
    made = await _invite(stage)
    await stage.event(made["ticket"]["lobby"], "invitation_held")
    invitation = {"code": made["code"], "stream": made["ticket"]["lobby"], "until": made["until"]}
    return {"won": won, "live": live, "invitation": invitation}


def questions(cast, facts):
    return [
        ("replay", facts["won"]),
        ("replay", facts["live"]),
        ("history", cast["dan"]),
    ]


async def carry_on(stage, facts):
    live, invitation = facts["live"], facts["invitation"]
    # No bank has run out in the years for which the store lay unused.
    await stage.send(live, "match_accept_draw", actor="dan")
    await stage.event(pairing_of(live), "pairing_settled")
    result = await stage.sees("dan", "profile", "result_recorded", match=live)
    assert (result["reason"], result["pot"]["fee"], result["pot"]["returned"]) == ("agreement", 20, True)
    if still_lasts(invitation["until"]):
        await stage.resign(await _accept(stage, invitation["code"]), "dan")
    else:
        await stage.event(invitation["stream"], "invitation_closed")


async def _invite(stage):
    terms = {"game": "elementar", "bank": BANK, "fee": FEE, "wait": False}
    return await stage.does("eve", "profile", "invite", **terms, until="invitation_made")


async def _accept(stage, code):
    await stage.does("dan", "profile", "accept_invitation", code=code, fee=FEE)
    matched = await stage.does("eve", "profile", "accept_invitation", code=code, until="ticket_matched")
    return matched["match"]
