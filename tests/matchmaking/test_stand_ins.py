"""A seat that is taken over, on a real store and in the simulator."""

from msgspec.structs import replace

from runebus.features.ledger.service import SERVICE as LEDGER
from runebus.features.matchmaking.service import matchmaking_service
from runebus.matches.listing import newest_matches
from runebus.matches.reader import MatchReader
from runebus.matches.service import match_service
from runebus.operations.audit import audit
from runebus.testing import SimulatedBus
from tests.matchmaking.live import ANN, BOB, CAT, DAN, GAMES
from tests.support import relay
from tests.support.waiting import eventually

WITH_RELAY = {**GAMES, "relay": relay.GAME}
STEP, RESIGN = {"type": "step", "length": 1}, {"type": "resign"}


async def test_a_stand_in_plays_on_after_a_restart_and_a_fork_gives_the_seat_back(idle, client):
    async def moved(version):
        return (await client.read(stream))[version - 1 :]

    async with idle.running("match", "matchmaking", games=WITH_RELAY):
        stream = await client.create_match("relay", [ANN, BOB, CAT, DAN], setup={"goal": 5})
        await client.send(stream, RESIGN, actor=ANN)
        await eventually(lambda: moved(3))
    async with idle.running("match", games=WITH_RELAY):
        for actor in (BOB, CAT, DAN):
            assert (await client.send(stream, STEP, actor=actor)).ok
        assert (await client.send(stream, STEP, actor=ANN)).error.code == "not_seated"
        fork = await client.fork_match(stream, 6)
        assert (await client.send(fork, STEP, actor=ANN)).events[-1]["ranks"] == [1, 2, 1, 2]
    async with idle.running("match", "matchmaking", games=WITH_RELAY):
        (last,) = await eventually(lambda: moved(7))

    assert last.actor == "bot.short.0.stand-in"
    assert (await MatchReader(idle.redis, WITH_RELAY).step_at(stream)).state.left == (0,)
    listed = {each.stream: each.outcomes async for each in newest_matches(idle.redis)}
    assert listed == {stream: ("loss", "loss", "win", "loss"), fork: ("win", "loss", "win", "loss")}
    report = await audit(idle.redis, match_service(WITH_RELAY).deciders, grace_seconds=0)
    assert report.differences == []


def test_the_simulator_settles_the_stakes_of_teams_with_stand_ins_through_faults():
    game, settled = replace(relay.GAME, min_seats=4, draws=True), 0
    # Few scenes reach a takeover in a staked match.
    for seed in range(60):
        if settled and seed >= 3:
            break
        service = matchmaking_service({"relay": game}, has_albums=False)
        bus = SimulatedBus(service, LEDGER, games=[game], seed=seed, faults=True)
        assert bus.play_scenes(6) == [], bus.trace
        pairings = [bus.state(stream) for stream in bus.streams("pairing")]
        settled += sum(bool(each.stake and each.finish and each.finish.left) for each in pairings)
    assert settled
