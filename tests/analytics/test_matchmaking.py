from runebus_contracts.matchmaking import (
    AcceptInvitation,
    CancelTicket,
    ConfirmAccount,
    CreateParty,
    Invite,
    JoinParty,
    JoinQueue,
)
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


async def test_analysts_see_who_came_with_a_party_and_never_its_code(bus, url, redis, client, tmp_path):
    analyst = Analyst(bus, client)
    analyst.deployment = deployment_with(GAMES)
    async with Live(url, redis, client, tmp_path / "archive").running() as live:
        asked = (await live.ask(ANN, CreateParty())).events[0]

        async def after(event, stream):
            async def has_come():
                return any(
                    each["type"] == event for record in await client.read(stream) for each in record.events
                )

            await eventually(has_come)

        await after("party_joined", "profile.0.ann")
        await live.ask(BOB, JoinParty(asked["code"]))
        await after("party_joined", "profile.0.bob")
        for player in (ANN, BOB, CAT, DAN):
            await live.ask(player, JoinQueue("tug", bots=False, party=player in (ANN, BOB)))
        seating = await live.seated(ANN)
        await client.send(seating.match, {"type": "declare", "winner": seating.seat}, actor=ANN)
        await live.finished(ANN, seating.match)
        await after("party_matched", asked["party"])
        await live.audit_passes()

    assert await analyst.ask("SELECT actor, with_party, won FROM seats ORDER BY actor") == [
        *((each, True, True) for each in (ANN, BOB)),
        *((each, False, False) for each in (CAT, DAN)),
    ]
    seen = await analyst.all_that_is_shown()
    assert ("party.0.hidden" in seen, asked["code"] in seen) == (True, False)
