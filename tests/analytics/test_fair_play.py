import re

from runebus.features.matchmaking.standings import read_leaderboard
from runebus_contracts.matchmaking import ConfirmAccount, JoinQueue
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from tests.analytics.analyst import RESIGN, Analyst
from tests.matchmaking.live import ANN, BOB, CAT, DAN, GAMES, Live
from tests.matchmaking.wager import Declare
from tests.support.jobs import deployment_with
from tests.support.processes import ROOT
from tests.support.store import store_on
from tests.support.waiting import eventually

EVE, FAY, GUS = (f"player.0.{name}" for name in ("eve", "fay", "gus"))
(FEEDING,) = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/features/fair-play.md").read_text(), re.DOTALL)


async def duel(live, winner, loser, **declared):
    """With nothing declared, the loser leaves at once."""
    for player in (winner, loser):
        await live.ask(player, ConfirmAccount(), actor="service.test")
        await live.ask(player, JoinQueue("wager", "ladder"))
    seating = await live.seated(winner)
    await live.client.send(
        seating.match, Declare(seating.seat, **declared) if declared else RESIGN, actor=loser
    )
    for player in (winner, loser):
        await live.finished(player, seating.match)
    return seating.match


async def test_the_tables_show_only_what_was_paid_and_the_documented_query_finds_feeding(
    url, redis, client, tmp_path
):
    live = Live(url, redis, client, tmp_path / "archive")
    analyst = Analyst(live.bus, client)
    analyst.deployment = deployment_with(GAMES)
    await live.set_terms(queue={"gather_ms": 0, "window": 10**6})
    async with live.running():
        for winner, loser in [(ANN, BOB), (ANN, BOB), (ANN, CAT), (DAN, EVE), (DAN, EVE)]:
            looted = await duel(live, winner, loser, loot=6_000)
        voided = await duel(live, EVE, DAN, loot=0)
        assert [row[:6] for row in await analyst.ask(FEEDING)] == [(ANN, [BOB, CAT], 3, 0, 1_500, 1.0)]
        await duel(live, BOB, ANN, loot=0)
        assert await analyst.ask(FEEDING) == []

        left = await duel(live, FAY, GUS)
        broken = await duel(live, CAT, BOB, extra=1)
        direct = await client.create_match("wager", (ANN, BOB), setup={"stake": 900})
        await client.send(direct, Declare(0, loot=5), actor=ANN)
        for match in (voided, broken):

            async def is_voided(match=match):
                return (await client.send(pairing_of(match), VoidMatch("a test"))).ok

            await eventually(is_voided)
        await live.audit_passes()

    async def seats(match):
        columns = "won, drew, stake, payout, loot, correction"
        return await analyst.ask(f"SELECT {columns} FROM seats WHERE match = '{match}' ORDER BY won")

    assert await seats(looted) == [(False, False, 500, 0, 0, 0), (True, False, 500, 1_000, 4_000, 0)]
    assert await seats(voided) == [(False, False, 500, 0, 0, 500), (True, False, 500, 1_000, 0, -500)]
    assert await seats(broken) == [(False, False, 500, 500, 0, 0), (True, False, 500, 500, 0, 0)]
    assert await seats(direct) == [(False, False, 0, 0, 0, 0), (True, False, 0, 0, 0, 0)]
    assert await seats(left) == [(False, False, 0, 0, 0, 0)] * 2
    assert (await analyst.stats()).left_out.no_contest == 1
    assert ((await live.profile(ANN)).progress != {}, (await live.profile(FAY)).progress) == (True, {})
    ranked = {each.player for each in (await read_leaderboard(store_on(redis), "wager")).placings}
    assert ranked == {ANN, BOB, CAT, DAN, EVE}
