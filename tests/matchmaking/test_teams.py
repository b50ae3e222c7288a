import random
from itertools import combinations, product

import pytest
from msgspec.structs import replace

from runebus_contracts import matchmaking as m
from runebus_contracts.match import MatchCreated, MatchSeatTakenOver, Resign
from runebus_contracts.matchmaking_lobbies import PartyEntered
from runebus_contracts.matchmaking_pairing import ResultsOrdered, VoidMatch, pairing_of
from runebus_contracts.matchmaking_tickets import NEW_SKILL, NO_CHANGE, Skill, Ticket
from runebus_domain.kernel import Dice, GoalCounter
from runebus_domain.matchmaking.lobby.rounds import play_round
from runebus_domain.matchmaking.lobby.teams import balanced, moved_up
from runebus_domain.matchmaking.lobby.waiting import Waiting
from runebus_domain.matchmaking.standing import skill_changes
from runebus_domain.matchmaking.terms import Achievement
from tests.matchmaking.live import ANN, BOB, CAT, CONTENT, DAN, content_with
from tests.matchmaking.wager import Declare, halves
from tests.matchmaking.world import World

FOUR = (ANN, BOB, CAT, DAN)


def latest(world, player):
    return list(world.profile(player).playing.values())[-1]


def test_both_partners_win_trophies_skill_and_runes_and_a_void_takes_them_back(world):
    match = world.duel(*FOUR, game="tug")
    winners = world.result(ANN).seats[world.result(ANN).seat % 2 :: 2]
    for player in FOUR:
        result, won = world.result(player), player in winners
        assert (result.outcome, result.trophies, result.runes) == (
            ("win", 30, 500) if won else ("loss", 0, -500)
        )
        assert (result.skill.mu > NEW_SKILL.mu, result.teams) == (won, (0, 1, 0, 1))
    world.send(pairing_of(match), VoidMatch("a test"))
    world.run()
    for player in FOUR:
        standing = world.profile(player).standing("tug")
        assert (standing.wins, standing.losses, standing.trophies, standing.ladder_skill) == (
            0,
            0,
            0,
            NEW_SKILL,
        )


def test_sixteen_players_get_one_table(world):
    players = [f"player.0.p{number}" for number in range(16)]
    world.duel(*players, game="tug", seats=16)
    assert sorted(world.result(player).outcome for player in players) == ["loss"] * 8 + ["win"] * 8
    assert world.join(ANN, "tug", seats=17) == "bad_command"


def test_partners_are_not_counted_as_meetings(world):
    seating = world.match(*FOUR, game="tug")
    assert set(world.profile(ANN).met) == set(seating.seats[1 - seating.seat % 2 :: 2])


def deeds_in(world, match, achievements):
    records = [each for each in world.logs["match"] if each.stream == match and each.ok]
    deeds = GoalCounter(world.events(match, MatchCreated)[0], achievements)
    for record in records:
        deeds.see(record)
    return deeds.by_actor()


def test_a_player_whose_seat_was_taken_over_loses_though_their_team_wins():
    world = World(content_with(ladder={"min_turns": 0}))
    seating = world.match(*FOUR, game="tug")
    partner = seating.seats[seating.seat - 2]
    world.send(seating.match, Resign(), ANN)
    assert world.events(seating.match, MatchSeatTakenOver)
    world.send(seating.match, Declare(seating.seat), partner)
    world.run()

    left, stayed = world.result(ANN), world.result(partner)
    assert (left.outcome, left.taken_over, left.runes, left.skill.mu < NEW_SKILL.mu) == (
        "loss",
        True,
        -500,
        True,
    )
    assert (stayed.outcome, stayed.trophies, stayed.skill.mu > NEW_SKILL.mu) == ("win", 30, True)
    assert world.join(ANN, "tug") == "left_early"
    deeds = deeds_in(world, seating.match, CONTENT.achievements)
    assert (ANN in deeds, deeds[partner]["first_win"]) == (False, 1)
    assert world.differences() == []


def test_an_achievement_tells_a_seat_its_team_and_its_opponents_apart(world):
    match = world.duel(*FOUR, game="tug")
    kinds = {
        each: Achievement("n", "t", "declared", each, seat="winner") for each in ("seat", "team", "others")
    }
    deeds, result = deeds_in(world, match, kinds), world.result(ANN)
    credited = [set(deeds[result.seats[result.seat - away]]) for away in range(4)]
    assert credited == [{"seat", "team"}, {"others"}, {"team"}, {"others"}]


def test_the_audit_finds_a_teams_win_that_is_recorded_as_a_draw():
    world = World()
    changes = world.changes[pairing_of(world.duel(*FOUR, game="tug"))]
    for event in (each for change in changes for each in change.events if isinstance(each, ResultsOrdered)):
        event.results[ANN] = replace(event.results[ANN], outcome="draw")
    assert world.differences() == [f"{ANN} has a draw, and the match gives a win"]


def test_a_win_beside_a_strong_partner_gains_less_and_a_table_of_one_team_moves_no_skill():
    def gain(partner):
        return skill_changes(
            [NEW_SKILL, NEW_SKILL, Skill(partner, 8_333), NEW_SKILL], (1, 2, 1, 2), halves(4)
        )[0].mu

    assert 0 < gain(40_000) < gain(10_000)
    assert skill_changes([NEW_SKILL] * 2, (1, 1), (0, 0)) == [NO_CHANGE] * 2


def invite(world, **options):
    assert world.ask(ANN, m.Invite("tug", **options)) is None
    world.run()
    return world.profile(ANN).open.code


def accept(world, player, code, team=None):
    world.ask(player, m.AcceptInvitation(code, team=team))
    world.run()
    return (closed := world.profile(player).closed) and closed.code


def test_guests_sit_on_the_team_that_they_choose_whoever_comes_first(world):
    code = invite(world)
    assert [accept(world, BOB, code), accept(world, CAT, code, 0)] == [None, None]
    assert [accept(world, DAN, code, team) for team in (0, 7, 1)] == ["team_full", "unknown_team", None]
    assert latest(world, ANN).seats == (ANN, DAN, CAT, BOB)


def test_a_team_cannot_be_chosen_in_a_game_without_teams(world):
    assert world.ask(ANN, m.Invite("wager", team=0)) == "no_teams"


def test_two_friends_play_two_bots_and_stay_partners_in_the_rematch(world):
    accept(world, BOB, invite(world, bots=("random",) * 2, team=1), 1)
    first = latest(world, ANN)
    assert first.seats == ("bot.random.0", ANN, "bot.random.2", BOB)
    world.send(first.match, Declare(1), ANN)
    world.run()
    assert [world.result(each).outcome for each in (ANN, BOB)] == ["win", "win"]
    for player in (BOB, ANN):
        world.ask(player, m.Rematch())
    world.run()
    again = latest(world, ANN)
    assert again.seats == (ANN, "bot.random.1", BOB, "bot.random.3")
    assert world.state(again.match).created.bots == (None, "random", None, "random")


@pytest.mark.parametrize(
    ("teams", "after"),
    [
        ((), "bcda"),
        ((0, 1, 0, 1), "bcda"),
        ((0, 0, 1, 1), "cdba"),
        ((5, 2, 2, 2), "acdb"),
        ((0, 0, 0, 0), "bcda"),
    ],
)
def test_a_rematch_moves_the_seats_and_keeps_the_teams(teams, after):
    assert "".join(moved_up("abcd", teams)) == after


def group(name, *skills, since=0):
    lobby = f"party.0.{name}" if len(skills) > 1 else "queue.0.x"
    return tuple(Ticket(f"{name}{i}", 1, lobby, since, skill=Skill(mu, 1)) for i, mu in enumerate(skills))


def tables(groups, teams, at=10**7):
    parties = [PartyEntered(each[0].lobby, 1, each) for each in groups if len(each) > 1]
    waiting = Waiting.of([each[0] for each in groups if len(each) == 1], parties)
    played = play_round(waiting, len(teams), CONTENT.terms.queue, at, teams)
    return [[waiting.members(ticket) for ticket in table] for table in played.tables], played.due


def test_two_parties_meet_when_their_window_reaches_though_a_single_player_is_nearer_to_each():
    groups = [group("a", 20_000, 20_000), group("s", 25_000), group("b", 30_000, 30_000, since=1)]
    assert tables(groups, halves(4), at=0) == ([], 16_000)
    assert tables(groups, halves(4), at=16_000) == ([[groups[0], groups[2]]], None)


def test_a_crowd_of_pairs_does_not_hide_the_single_players_that_teams_of_three_need():
    pairs = [group(f"p{n}-", 20_000 + n, 20_000 + n) for n in range(300)]
    singles = [group("low", 1_000), group("high", 40_000)]
    (table,), due = tables([*pairs, *singles], halves(6))
    assert (sorted(map(len, table)), due) == ([1, 1, 2, 2], None)


def fits(groups, teams):
    choices = product(set(teams), repeat=len(groups))
    wanted = sorted(teams)
    return any(
        sorted(t for t, each in zip(choice, groups, strict=True) for _ in each) == wanted
        for choice in choices
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_round_splits_no_party_and_leaves_no_table_that_could_be_filled(seed):
    chance = random.Random(seed)
    teams = chance.choice([halves(4), halves(6), halves(5), (0, 1, 2) * 2, (0, 1, 1, 1), (0, 0, 0)])
    sizes = [chance.choice([1, 2, 2, 3]) for _ in range(8)]
    groups = [group(f"g{n}-", *chance.sample(range(50_000), size)) for n, size in enumerate(sizes)]
    for table in tables(groups, teams)[0]:
        seated = balanced(table, teams, Dice(str(seed)))
        assert all(len({teams[seated.index(ticket)] for ticket in each}) == 1 for each in table)
        assert None not in seated
        groups = [each for each in groups if each not in table]
    rest = (some for count in range(1, 7) for some in combinations(groups, count))
    assert not any(fits(some, teams) for some in rest if sum(map(len, some)) == len(teams))


@pytest.mark.parametrize("sizes", [(1, 1, 1, 1), (1,) * 6, (2, 1, 1, 1, 1), (2, 2, 1, 1)])
@pytest.mark.parametrize("seed", range(10))
def test_small_teams_are_as_even_as_any_seating_could_make_them(seed, sizes):
    chance, teams = random.Random(seed), halves(sum(sizes))
    groups = [group(f"g{n}-", *chance.sample(range(50_000), size)) for n, size in enumerate(sizes)]

    def lead(team):
        everyone = sum(ticket.skill.mu for each in groups for ticket in each)
        return abs(everyone - 2 * sum(ticket.skill.mu for ticket in team))

    lineups = (sum(some, ()) for count in (1, 2, 3) for some in combinations(groups, count))
    best = min(lead(team) for team in lineups if 2 * len(team) == len(teams))
    assert lead(balanced(groups, teams, Dice(str(seed)))[::2]) == best


def test_a_party_is_as_likely_to_get_one_seat_as_another():
    groups = [group("a", 1, 1), group("b", 1), group("c", 1)]
    seats = {balanced(groups, halves(4), Dice(str(seed))).index(groups[0][0]) for seed in range(40)}
    assert seats == {0, 1, 2, 3}
