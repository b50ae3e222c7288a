"""What is stored when things don't go through: declined orders and holds, a failed start and no contest."""

from runebus_contracts.matchmaking_pairing import pairing_of
from tests.compatibility.stage import WEEK

WOLF = 106


async def live_through(stage):
    album, wallet = stage.stream("benched", "album"), stage.stream("benched", "wallet")
    seats = [stage.cast["cat"], stage.cast["benched"]]
    starter = await stage.send(album, "take_starter_pack", actor="benched")
    await stage.does("benched", "album", "save_deck", name="gone", cards=starter.events[-1]["cards"])
    await stage.does("benched", "album", "delete_deck", name="gone")
    for command in ("grant_cards", "revoke_cards"):
        await stage.send(album, command, card=WOLF, reason="a test")
    await _fail_to_start(stage, "no-deck", game="tcg", seats=seats, decks={seats[1]: "gone"})

    await stage.does("benched", "profile", "join_queue", game="army", bots=False)
    await stage.does("benched", "profile", "keep_ticket")
    await stage.does("benched", "profile", "cancel_ticket", until="ticket_closed")

    match = "match.0.mm-no-contest"
    terms = {"rated": True, "stake": 1_000, "min_turns": 2, "turn_seconds": WEEK}
    await stage.send(pairing_of(match), "start_match", game="tcg", seats=seats, **terms)
    await stage.event(pairing_of(match), "players_seated")
    await stage.resign(match, "benched")

    await stage.send(wallet, "correct_runes", direction="debit", amount=10**6, partial=True, reason="a test")
    stone = {"material": "smithing_stone", "amount": 1}
    await stage.does("benched", "album", "buy_materials", **stone, until="order_cancelled")
    await _fail_to_start(stage, "no-fee", game="elementar", seats=seats, pot={"fee": 100})
    await stage.does("benched", "wallet", "claim_daily")
    return {"no_contest": match}


def questions(cast, facts):
    return [("replay", facts["no_contest"]), ("ledger", "statement", cast["benched"])]


async def _fail_to_start(stage, token, **terms):
    started = await stage.send(f"pairing.0.mm-{token}", "start_match", **terms)
    await stage.event(started.stream, "pairing_failed")
