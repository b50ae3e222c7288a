import msgspec
import pytest

from runebus_contracts import gacha
from runebus_contracts import matchmaking as m
from runebus_contracts.match import CreateMatch, Resign, Undo
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_domain.matchmaking.terms import MatchmakingContent
from tests.matchmaking.live import ANN, BOB, CAT, CONTENT, content_with
from tests.matchmaking.test_ladder import purses
from tests.matchmaking.world import PUBLISHED

DAY = 86_400


def seated(world, game, *players, **options):
    for player in players:
        world.ask(player, gacha.TakeStarterPack(), "album")
    return world.match(*players, game=game, **options).match


def leave(world, match, player):
    assert world.send(match, Resign(), player) is None
    world.run()


def wait_of(world, player):
    wait = world.profile(player).ladder_wait
    return wait and (wait.until - world.at) // 1000


def outcomes(world, *players):
    return [world.result(player).outcome for player in players]


@pytest.mark.parametrize("game", ["tcg", "elementar"])
@pytest.mark.parametrize("turns", [0, 2])
def test_a_resignation_before_a_seats_second_turn_gives_nobody_anything(world, game, turns):
    match = seated(world, game, ANN, BOB)
    world.take_turns(match, turns)
    leave(world, match, BOB)

    assert outcomes(world, ANN, BOB) == ["no_contest"] * 2
    assert [world.profile(each).standings for each in (ANN, BOB)] == [{}, {}]
    assert purses(world, ANN, BOB) == [(10_000 if game == "tcg" else 0, 0)] * 2
    assert (world.state(match).finished.payouts, wait_of(world, ANN), wait_of(world, BOB)) == (
        (0, 0),
        None,
        60,
    )
    assert world.send(pairing_of(match), VoidMatch("nothing")) == "nothing_to_void"


@pytest.mark.parametrize("game", ["tcg", "elementar"])
def test_a_resignation_after_two_turns_is_a_loss(world, game):
    match = seated(world, game, ANN, BOB)
    world.take_turns(match, 4)
    leave(world, match, BOB)
    assert (outcomes(world, ANN, BOB), world.result(ANN).trophies) == (["win", "loss"], 30)
    assert wait_of(world, BOB) is None


def test_turns_that_ran_out_are_not_played_nor_are_moves_that_were_undone(world):
    match = seated(world, "elementar", ANN, BOB)
    absent, present = world.state(match).created.seats
    game, content = world.deciders["match"].games["elementar"], PUBLISHED["elementar"]
    for _ in range(3):
        move = next(iter(game.legal_moves(world.state(match).state, 0, content)))
        assert [world.send(match, each, absent) for each in (move, Undo())] == [None, None]
        world.wait(90)
        world.send(match, {"type": "end_turn"}, present)
    assert outcomes(world, absent, present) == ["no_contest"] * 2
    assert (wait_of(world, absent), wait_of(world, present)) == (60, None)


def test_one_early_leaver_ends_a_larger_table(world):
    leave(world, seated(world, "elementar", ANN, BOB, CAT, seats=3), CAT)
    assert outcomes(world, ANN, BOB, CAT) == ["no_contest"] * 3


def test_a_battle_that_one_seat_never_came_to_is_no_contest(world):
    match = seated(world, "army", ANN, BOB)
    world.send(match, {"type": "recruit", "random": True}, ANN)
    world.wait(90)
    world.send(match, {"type": "play_out"}, ANN)
    world.wait(1)
    assert (outcomes(world, ANN, BOB), wait_of(world, ANN)) == (["no_contest"] * 2, None)


def test_a_seat_cannot_watch_a_battle_go_badly_and_leave_for_nothing(world):
    match = seated(world, "army", ANN, BOB)
    for player in (ANN, BOB):
        world.send(match, {"type": "recruit", "random": True}, player)
    world.send(match, {"type": "step"}, ANN)
    leave(world, match, BOB)
    assert outcomes(world, ANN, BOB) == ["win", "loss"]


def test_the_wait_doubles_up_to_a_day_and_is_forgotten_after_a_week(world):
    waits = []
    for number in range(14):
        leave(world, world.match(ANN, f"player.0.n{number}").match, ANN)
        waits.append(wait_of(world, ANN))
        world.wait(waits[-1] - 1)
        assert world.join(ANN) == world.join(ANN, "army") == "left_early"
        world.wait(7 * DAY + 1 if number == 12 else 1)
    assert waits == [*(60 * 2**count for count in range(11)), DAY, DAY, 60]


def test_a_leaver_may_still_play_casual_matches_and_a_rematch_has_a_result(world):
    leave(world, world.match(ANN, BOB).match, ANN)
    for player in (ANN, BOB):
        world.ask(player, m.Rematch())
    world.run()
    leave(world, world.matches()[-1], ANN)
    leave(world, world.match(ANN, BOB, mode="casual").match, ANN)
    assert (world.profile(ANN).standing("wager").losses, world.profile(ANN).ladder_wait.count) == (2, 1)


def test_a_ticket_taken_out_before_leaving_does_not_escape_the_wait(world):
    match = world.match(ANN, BOB).match
    world.join(ANN)
    leave(world, match, ANN)
    assert (world.profile(ANN).open, world.profile(ANN).closed.code) == (None, "left_early")


def test_a_newcomer_stakes_little_until_ten_matches_have_had_a_result(world):
    for player in (ANN, BOB):
        leave(world, world.match(player, CAT).match, player)
        world.wait(60)
    for number in range(10):
        for player in (ANN, BOB):
            world.duel(player, f"player.0.n{number}", bid=7_000)
            assert world.result(player).stake == 1_000
    assert world.match(ANN, "player.0.new", bid=7_000).stake == 1_000
    assert world.match(ANN, BOB, bid=7_000).stake == 7_000


def test_however_many_accounts_feed_one_it_wins_no_more_than_the_days_limit(world):
    feeders = (f"player.0.n{number}" for number in range(30))
    while (refusal := world.join(ANN, bid=7_000)) is None:
        world.ask(ANN, m.CancelTicket())
        world.duel(ANN, next(feeders), bid=7_000)
    assert (refusal, world.wallet(ANN).balance) == ("won_enough", 10_000 + 25_000)
    assert world.join(ANN, "elementar") is None
    world.wait(DAY)
    assert world.match(ANN, BOB).stake == 500


def test_a_stake_is_cut_to_the_winnings_that_live_matches_leave_and_a_loss_makes_room(world):
    world.sources.publish("matchmaking", content_with(ladder={"daily_winnings": 2_600}))
    world.duel(ANN, BOB, bid=7_000)
    world.duel(CAT, ANN)
    assert [world.match(ANN, each, bid=7_000).stake for each in (BOB, CAT)] == [1_000, 1_000]
    assert world.join(ANN) == "won_enough"
    world.sources.publish("matchmaking", content_with(ladder={"daily_winnings": 3_200}))
    assert world.match(ANN, BOB, bid=7_000).stake == 700


def test_a_newcomer_can_always_pay_the_least_stake(world):
    world.sources.publish("matchmaking", content_with(ladder={"newcomer_stake": 1}))
    assert world.match(ANN, BOB, bid=7_000).stake == 500


def test_terms_that_were_published_before_fair_play_get_its_defaults():
    old = msgspec.to_builtins(CONTENT)
    old["terms"]["ladder"] = {"win": 30, "loss": 20, "daily_meetings": 3}
    assert msgspec.convert(old, MatchmakingContent) == content_with(ladder={"daily_winnings": None})


def test_only_a_trusted_program_sets_min_turns_and_only_in_a_timed_match(world):
    create = CreateMatch("wager", (ANN, BOB), min_turns=2)
    assert [world.send("match.0.x", create, ANN), world.send("match.0.x", create)] == [
        "forbidden",
        "bad_command",
    ]
