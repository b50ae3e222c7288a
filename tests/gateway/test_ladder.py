import asyncio
import re
import stat
from contextlib import AsyncExitStack, aclosing

import pytest

from runebus.client.gateway import GatewayClient
from runebus_contracts.matchmaking_pairing import pairing_of
from tests.support.gateway import bearer, code
from tests.support.processes import RUNEBUS, runebus
from tests.support.waiting import eventually

LADDER = {"type": "join_queue", "game": "tcg", "mode": "ladder"}


async def first(player, event_type):
    async with aclosing(player.follow("profile", after=0, include=["view"])) as updates:
        async for update in updates:
            for event in update.events:
                if event["type"] == event_type:
                    return event
    return None


@pytest.mark.long
async def test_two_players_go_from_signing_up_to_a_paid_duel(gateway, address, http, services, operator):
    async with GatewayClient(address) as ann:
        await ann.join_as_guest()
        # Nothing has told matchmaking of this account yet.
        minted = await gateway.logins.begin(await gateway.logins.directory.create("Bob", "a password"))
        async with GatewayClient(address, login=minted) as bob:
            for player in (ann, bob):
                assert (await player.send("album", {"type": "take_starter_pack"})).error is None
            assert (await ann.send("profile", LADDER)).error.code == "account_needed"
            await ann.upgrade("Ann", "a password")
            for player in (ann, bob):
                assert (await player.send("profile", LADDER)).error is None
            matched = await first(ann, "ticket_matched")
            assert (await ann.get("/v1/streams/profile"))["view"]["playing"][0]["match"] == matched["match"]
            # Out of turn a plan is refused, so each gets at least two turns.
            for player in (ann, bob) * 4:
                await player.send(matched["match"], {"type": "plan"})
            assert (await bob.send(matched["match"], {"type": "resign"})).error is None
            result = await first(ann, "result_recorded")
            assert (result["outcome"], result["runes"]) == ("win", matched["stake"])

            async def standings():
                found = await ann.get("/v1/leaderboards/tcg", limit=1)
                return found["leaderboard"]["own"] and found

            board, actor = await eventually(standings), ann.login.account.actor
            assert (board["leaderboard"]["own"]["rank"], board["names"]) == (1, {actor: "Ann"})
            public = await bob.get(f"/v1/players/{actor}")
            assert (set(public), public["standings"]["tcg"]["wins"]) == ({"standings", "achievements"}, 1)
            assert [past["result"] for past in (await ann.get("/v1/history"))["matches"]] == [result]
            assert code(await http.get("/v1/history?before=1", headers=bearer(ann.login))) == "not_found"

            void = {
                "id": "v1",
                "stream": pairing_of(matched["match"]),
                "command": {"type": "void_match", "reason": "a test"},
            }

            async def is_voided():
                void["id"] += "x"
                return (
                    code(await http.post("/v1/operator/commands", json=void, headers=bearer(operator)))
                    == "ok"
                )

            await eventually(is_voided)
            assert (await first(ann, "result_voided"))["by"] == "operator"


@pytest.mark.long
async def test_two_terminals_meet_by_invitation_and_play_to_the_end(
    gateway, address, http, services, operator, tmp_path
):
    await gateway.logins.directory.create("Guest of honour", "a password")
    play = ("play", "elementar", "--server", address)
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    async with AsyncExitStack() as stack:
        host = await asyncio.create_subprocess_exec(
            *RUNEBUS, *play, "--invite", "--bank-seconds", "7200", "--data", tmp_path, **pipes
        )
        stack.callback(lambda: host.returncode is None and host.kill())
        await host.stdout.readline()
        invitation = (await host.stdout.readline()).decode().split()[-1]

        async def is_open():
            seen = await http.get(f"/v1/streams/invitation.0.{invitation}", headers=bearer(operator))
            return seen.json()["view"]["status"] == "open"

        await eventually(is_open)
        joining = (*play, "--code", invitation, "--name", "guest of honour", "--data", tmp_path / "other")
        (hosted, _), guest = await asyncio.gather(
            host.communicate(b"end turn\n" * 3),
            asyncio.to_thread(runebus, *joining, stdin="a password\n/gg\nend turn\nresign\ny\n"),
        )
    winner = re.search(r"(player\S+) wins \(resignation\)", guest.stdout)[1]
    assert f"{winner} wins" in hosted.decode()
    assert "as Guest of honour" in guest.stdout
    assert ": Good game" in hosted.decode()
    assert re.search(r" [12]:\d\d:\d\d\*", guest.stdout)
    (saved,) = (tmp_path / "logins").iterdir()
    assert (winner in saved.read_text(), stat.S_IMODE(saved.stat().st_mode)) == (True, 0o600)


async def test_a_terminal_leaves_a_match_against_a_bot_and_comes_back_to_it(address, services, tmp_path):
    play = ("play", "elementar", "--server", address, "--data", tmp_path)
    left = await asyncio.to_thread(runebus, *play, stdin="move nobody 0 0\nend turn\nquit\n")
    assert "Refused:" in left.stdout
    stream = re.search(r"--match (\S+)", left.stdout)[1]
    back = await asyncio.to_thread(runebus, *play, "--match", stream, stdin="resign\ny\n")
    assert re.search(r"bot\.\S+ wins \(resignation\)", back.stdout)
