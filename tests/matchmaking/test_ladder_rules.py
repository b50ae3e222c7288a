"""What a player is told of the ladder before an opponent comes."""

from runebus_contracts import ledger
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_domain.kernel import Context
from runebus_domain.matchmaking.ladder import ladder_rules
from runebus_domain.matchmaking.standing import Results
from tests.matchmaking.live import ANN, BOB, CAT, GAMES


def rules(world, available=10_000):
    context = Context("profile.0.ann", 1, ANN, world.at, world.sources)
    return ladder_rules(GAMES["wager"], world.profile(ANN), available, 0, context)


def test_the_rules_say_why_a_player_cannot_join(world):
    assert rules(world).refusal.code == "account_needed"
    world.join(ANN)
    assert (rules(world).refusal, rules(world, 499).refusal.code) == (None, "insufficient_runes")
    assert (rules(world).stakes.least, rules(world).win, rules(world).daily_meetings) == (500, 30, 3)


def test_a_player_with_no_runes_or_no_deck_is_told_with_nobody_else_in_the_queue(world):
    world.send("wallet.0.ann", ledger.CorrectRunes("debit", 9_501, "a test"))
    world.join(ANN), world.join(BOB, "tcg")
    world.run()
    assert world.profile(ANN).closed.message == "a stake is at least 500 runes, and you have 499"
    assert world.profile(BOB).closed.code == "unknown_deck"


def test_players_who_can_only_meet_each_other_a_fourth_time_are_told_and_meet_after_midnight(world):
    for _ in range(3):
        world.duel(ANN, BOB)
    assert rules(world).met == {BOB: 3}
    midnight = rules(world).day_ends
    world.wait((midnight - world.at) / 1000 - 30)
    world.join(ANN)
    world.wait(5)
    assert world.profile(ANN).open.hindered is None
    world.join(BOB), world.join(CAT, "army")
    world.wait(5)
    told = [world.profile(each).open.hindered for each in (ANN, BOB, CAT)]
    assert [each and (each.code, each.until) for each in told] == [*[("met_enough", midnight)] * 2, None]
    world.wait(60)
    assert (len(world.matches()), rules(world).met) == (4, {BOB: 1})


def test_the_ladders_record_counts_only_ladder_matches_that_stand(world):
    world.duel(ANN, BOB, mode="casual")
    world.duel(BOB, ANN)
    world.send(pairing_of(world.duel(ANN, BOB)), VoidMatch("a test"))
    world.run()
    standing = world.profile(ANN).standing("wager")
    assert (standing.wins, standing.ladder) == (1, Results(losses=1))
