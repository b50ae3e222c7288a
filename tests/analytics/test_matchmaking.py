from runebus_contracts.matchmaking import AcceptInvitation, CancelTicket, ConfirmAccount, Invite, JoinQueue
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from tests.analytics.analyst import Analyst
from tests.matchmaking.live import ANN, BOB, CAT, DAN, GAMES, Live
from tests.support.jobs import deployment_with
from tests.support.waiting import eventually


async def test_queue_waits_modes_and_voids_are_counted_and_no_code_or_bid_is_shown(
    bus, url, redis, client, tmp_path
):
    analyst = Analyst(bus, client)
    analyst.deployment = deployment_with(GAMES)
    async with Live(url, redis, client, tmp_path / "archive").running() as live:
        await live.set_terms(queue={"bot_after_seconds": 0})
        await live.ask(CAT, JoinQueue("army", bots=False))
        await live.ask(CAT, CancelTicket())
        await live.ask(DAN, JoinQueue("army"))
        await live.seated(DAN)
        code = (await live.ask(CAT, Invite("army"))).events[0]["code"]
        await live.ask(DAN, AcceptInvitation(code))
        await live.seated(CAT)

        for player in (ANN, BOB):
            await live.ask(player, ConfirmAccount(), actor="service.test")
            await live.ask(player, JoinQueue("wager", "ladder", bid=600, max_stake=987_654_321))
        staked = (await live.seated(ANN)).match
        await client.send(staked, {"type": "declare", "winner": 0}, actor=BOB)
        await live.finished(ANN, staked)
        await live.finished(BOB, staked)
        assert [game.modes for game in (await analyst.stats()).games] == [{"ladder": 1}]

        async def is_voided():
            return (await client.send(pairing_of(staked), VoidMatch("a cheat"))).ok

        await eventually(is_voided)

    stats = await analyst.stats()
    casual, ladder = stats.queues
    assert (stats.games, stats.left_out.voided) == ([], 1)
    assert (casual.matched.count, casual.matched.of, casual.with_bots, casual.wait) == (1, 2, 1, None)
    assert (casual.patience is not None, ladder.matched.rate, ladder.patience) == (True, 1, None)
    waits = [
        event["waited_ms"] / 1000
        for name in ("ann", "bob")
        for record in await client.read(f"profile.0.{name}")
        for event in record.events
        if event["type"] == "ticket_matched"
    ]
    assert ladder.wait.most == max(waits)
    assert await analyst.stored("SELECT mode, len(bot_seats) FROM matches ORDER BY mode") == [
        ("casual", 1),
        ("ladder", 0),
        ("private", 0),
    ]
    seen = await analyst.all_that_is_shown()
    assert "invitation.0.hidden" in seen
    assert [secret for secret in (code.lower(), "987654321") if secret in seen.lower()] == []
