import asyncio

from tests.support.gateway import bearer
from tests.support.processes import runebus
from tests.support.waiting import eventually


async def test_the_matches_that_wait_for_a_player_come_first_with_their_time_left(
    services, url, http, ann, bob
):
    async def send(login, stream, **command):
        body = {"id": f"c{next(ids)}", "stream": stream, "command": command}
        outcome = (await http.post("/v1/commands", json=body, headers=bearer(login))).json()
        assert "error" not in outcome, outcome

    async def get(login, path, **query):
        return (await http.get(path, params=query, headers=bearer(login))).json()

    async def playing(login):
        return (await get(login, "/v1/playing"))["matches"]

    async def invite(count, **time):
        await send(ann, "profile", type="invite", game="elementar", **time)
        code = (await get(ann, "/v1/streams/profile", include="view"))["view"]["ticket"]["code"]
        await send(bob, "profile", type="accept_invitation", code=code)

        async def is_seated():
            return len(await playing(ann)) == len(await playing(bob)) == count

        await eventually(is_seated)
        return (await playing(bob))[0]["match"]

    ids = iter(range(100))
    days = await invite(1, turn_seconds=3 * 86_400)
    hours = await invite(2, bank={"seconds": 7_200})
    theirs = await invite(3)
    await send(ann, theirs, type="end_turn")
    await send(bob, days, type="match_offer_draw")

    listed = [(each["match"], each["your_move"], each["draw_offered"]) for each in await playing(ann)]
    assert listed == [(hours, True, False), (days, True, True), (theirs, False, False)]
    left = [each["left_ms"] and round(each["left_ms"] / 3_600_000) for each in await playing(ann)]
    assert left == [2, 72, None]

    table = (await asyncio.to_thread(runebus, "playing", ann.account.actor, "--redis", url)).stdout
    assert [line.split()[0] for line in table.splitlines()[1:]] == [hours, days, theirs]
    assert "your move and your answer to a draw  2 d 23 h" in table

    await send(ann, days, type="match_accept_draw")
    assert [each["match"] for each in await playing(ann)] == [hours, theirs]
