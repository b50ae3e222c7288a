import asyncio

import pytest

from runebus.features.matchmaking.service import matchmaking_service
from runebus.host.running import hosting
from runebus.operations.audit import audit
from runebus_contracts.gacha import TakeStarterPack
from runebus_contracts.match import Resign
from runebus_contracts.matchmaking import (
    AcceptInvitation,
    ConfirmAccount,
    Invite,
    JoinQueue,
    PlayBot,
    Rematch,
)
from tests.matchmaking.live import ANN, BOB, GAMES, Live, services
from tests.support.jobs import jobs_of

WITHOUT_ALBUMS = matchmaking_service(GAMES).adapt(["match", "ledger", "matchmaking"])


@pytest.fixture
def stopped(url, redis, client, tmp_path):
    return Live(url, redis, client, tmp_path)


def without_albums(live):
    running = (services()["match"], services()["ledger"], WITHOUT_ALBUMS)
    return hosting(live.bus, [job for service in running for job in jobs_of(service, live.bus, GAMES)])


async def test_a_ticket_that_names_a_deck_is_refused_at_once(stopped):
    async with without_albums(stopped):
        for request in (
            JoinQueue("tcg", deck="mine"),
            Invite("tcg", deck="mine"),
            AcceptInvitation("abcdefgh", "mine"),
            PlayBot("tcg", deck="mine"),
            Rematch(deck="mine"),
        ):
            error = (await stopped.client.send("profile.0.ann", request, actor=ANN)).error
            assert (error.code, error.message) == (
                "no_decks",
                "this server keeps no decks; ask again without one",
            )


async def test_matches_from_with_and_without_albums_pass_the_audit_of_either(stopped):
    live = stopped

    async def play(request):
        await asyncio.gather(*(live.ask(player, request) for player in (ANN, BOB)))
        match = (await live.seated(ANN)).match
        await live.client.send(match, Resign(), actor=BOB)
        await asyncio.gather(*(live.finished(player, match) for player in (ANN, BOB)))

    await live.set_terms(ladder={"min_turns": 0})
    async with live.running():
        for player in (ANN, BOB):
            await live.ask(player, TakeStarterPack(), "album")
            await live.ask(player, ConfirmAccount(), actor="operator.ada")
        await play(JoinQueue("tcg", "ladder"))
    async with without_albums(live):
        await play(Rematch())
        await play(JoinQueue("tcg", "ladder"))
        await live.audit_passes()

    issued = [event for record in await live.client.read("profile.0.ann") for event in record.events]
    decks = [event["ticket"].get("deck") for event in issued if event["type"] == "ticket_issued"]
    assert decks == ["starter", None, None]
    report = await audit(live.redis, WITHOUT_ALBUMS.deciders)
    assert (report.differences, report.folded_only) == ([], 0)
