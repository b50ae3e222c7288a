"""Matchmaking reads the newest game, and `audit` must still decide what it did with an earlier one."""

from msgspec.structs import replace

from runebus.operations.audit import audit
from runebus_contracts.matchmaking import ConfirmAccount, Invite, JoinQueue, PlayBot
from runebus_domain.kernel.game import NoOptions
from tests.matchmaking.live import ANN, BOB, CAT, DAN, GAMES, services
from tests.matchmaking.wager import GAME, Declare

ALONE = replace(
    GAME, rules=2, min_seats=3, options=NoOptions, stakes=None, bots={"first": lambda turn: turn.moves[0]}
)


async def test_tickets_stakes_and_trophies_are_audited_by_the_version_that_they_met(idle, client):
    async def differences(game):
        deciders = services({**GAMES, "wager": game})["matchmaking"].deciders
        return (await audit(idle.redis, deciders)).differences

    await idle.set_terms(queue={"gather_ms": 0})
    async with idle.running():
        await idle.ask(CAT, PlayBot("wager", "random"))
        await idle.ask(DAN, Invite("wager", seats=4))
        for player in (ANN, BOB):
            await idle.ask(player, ConfirmAccount(), actor="operator.test")
            await idle.ask(player, JoinQueue("wager", "ladder"))
        match = (await idle.seated(ANN)).match
        await client.send(match, Declare(0), actor=ANN)
        await idle.finished(ANN, match)

    assert await differences(replace(ALONE, earlier=(GAME,))) == []
    # It can still fail: no version that is kept here would have made those records.
    found = await differences(replace(ALONE, earlier=(replace(ALONE, rules=1),)))
    assert {each.where.partition(".")[0] for each in found} == {"profile", "pairing"}
