"""The streak, a quest that is earned and then voided, an achievement and a gift."""

GIFT = ("--currency", "gems=25")
DAY_MS = 24 * 60 * 60 * 1000
TABLES = {
    "rewards": "player, source, id, bundle, cause",
    "quests": "player, period, quest, progress, earned",
}


async def live_through(stage):
    claim = await stage.send(stage.stream("cat", "rewards"), "claim_streak", actor="cat")
    await stage.operate("rewards", "gift", "launch", "test-cat", *GIFT)
    match = await stage.start_match("quest", "eve", "dan")
    # A match that is cut short counts after five moves of each.
    for name in ("eve", "dan") * 5:
        await stage.send(match, "end_turn", actor=name)
    await stage.resign(match, "dan")
    for source in ("quest", "achievement"):
        await stage.sees("eve", "rewards", "reward_earned", source=source)
    await stage.operate("void", match)
    await stage.sees("eve", "rewards", "reward_revoked")
    return {"claimed_on": claim.at // DAY_MS}


def questions(cast, facts):
    return [("profile", cast["eve"])]


async def carry_on(stage, facts):
    await stage.operate("rewards", "gift", "launch", "test-cat", "test-dan", *GIFT)
    for name in ("cat", "dan"):
        await stage.sees(name, "rewards", "reward_earned", source="gift")
        records = await stage.client.read(stage.stream(name, "rewards"))
        assert [event.get("source") for record in records for event in record.events].count("gift") == 1
    rewards, claim = stage.stream("cat", "rewards"), {"type": "claim_streak"}
    outcome = await stage.client.send(rewards, claim, actor=stage.cast["cat"])
    is_same_day = outcome.at // DAY_MS == facts["claimed_on"]
    assert (outcome.error and outcome.error.code) == ("already_claimed" if is_same_day else None)
