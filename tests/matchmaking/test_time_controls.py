import pytest
from msgspec.structs import replace

from runebus.host.content.data import read_data
from runebus_contracts.gacha import TakeStarterPack
from runebus_contracts.match import MatchAcceptDraw, MatchOfferDraw, Resign, TimeBank
from runebus_contracts.matchmaking import AcceptInvitation, Invite, Rematch
from runebus_domain.kernel import ContentError
from runebus_domain.matchmaking import terms
from runebus_domain.matchmaking.achievement_checks import checked_content
from tests.matchmaking.live import CONTENT, GAMES
from tests.matchmaking.world import World

ANN, BOB = "player.0.ann", "player.0.bob"
BANK, DAY = TimeBank(600, 5), 86_400


def invited(world, **time):
    if refusal := world.ask(ANN, Invite("elementar", **time)):
        return refusal
    world.run()
    world.ask(BOB, AcceptInvitation(world.profile(ANN).open.code))
    world.run()
    return world.matches()[-1]


def time_of(world, stream):
    created = world.state(stream).created
    return created.turn_seconds, created.bank


@pytest.mark.parametrize("time", [(None, BANK), (60, BANK), (7 * DAY, None)])
def test_a_host_chooses_the_time_control_and_a_rematch_keeps_it(time):
    world = World()
    first = invited(world, turn_seconds=time[0], bank=time[1])
    world.send(first, Resign(), ANN), world.run()
    world.ask(ANN, Rematch()), world.ask(BOB, Rematch()), world.run()
    assert [time_of(world, each) for each in world.matches()] == [time, time]


def test_a_studio_sets_a_games_time_control_for_one_queue():
    clocks = {"elementar": {"ladder": terms.TimeControl(bank=BANK)}}
    world = World(replace(CONTENT, terms=replace(CONTENT.terms, clocks=clocks)))
    assert time_of(world, world.match(ANN, BOB, game="elementar").match) == (None, BANK)
    casual = world.match(ANN, BOB, game="elementar", mode="casual").match
    assert time_of(world, casual) == (CONTENT.terms.turn_seconds.casual, None)


@pytest.mark.parametrize(
    ("clocks", "cause"),
    [({"elementa": {"ladder": {"turn_seconds": 9}}}, "elementar"), ({"tcg": {"ladder": {}}}, "or both")],
)
def test_a_time_control_for_no_game_or_with_no_time_is_refused(clocks, cause):
    files = {"terms.toml": {**read_data(terms.CONTENT.path / "terms.toml"), "clocks": clocks}}
    with pytest.raises(ContentError, match=cause):
        checked_content(GAMES).build(files)


def test_a_slow_match_outlives_every_other_timeout_and_is_settled_days_later():
    world = World()
    stream = invited(world, turn_seconds=3 * DAY)
    for _ in range(4):
        world.wait(2.9 * DAY), world.take_turns(stream, 1)
        assert (world.state(stream).finished, world.differences()) == (None, [])
    world.send(stream, Resign(), ANN), world.run()
    assert (world.result(BOB).outcome, world.differences()) == ("win", [])


def test_slow_matches_count_only_towards_the_larger_limit():
    world = World()
    for number in range(50):
        assert invited(world, turn_seconds=DAY if number < 43 else 60).startswith("match.")
    assert invited(world, turn_seconds=DAY) == "too_many_matches"


def test_an_agreed_draw_on_the_ladder_returns_the_stakes():
    world = World()
    for player in (ANN, BOB):
        world.ask(player, TakeStarterPack(), "album")
    seating = world.match(ANN, BOB, game="tcg")
    world.take_turns(seating.match, 6)
    assert [
        world.send(seating.match, *each) for each in [(MatchOfferDraw(), ANN), (MatchAcceptDraw(), BOB)]
    ] == [None] * 2
    world.run()
    assert seating.stake > 0
    assert [(world.result(each).outcome, world.result(each).runes) for each in (ANN, BOB)] == [
        ("draw", 0)
    ] * 2
    assert world.differences() == []
