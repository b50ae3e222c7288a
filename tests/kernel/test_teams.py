"""Teams, and the bots that take over seats. ann and cat play bob and dan, for 100 runes each."""

from types import SimpleNamespace

import msgspec
import pytest
from msgspec.structs import replace

from runebus.matches.table import SetupRefused, Table
from runebus_contracts import clock
from runebus_contracts.errors import Refusal
from runebus_contracts.match import AbortMatch, CreateMatch, Resign, outcome_of, outcomes_of
from runebus_domain.kernel import Context, Result, actor_of, bots_playing, plain, verdict
from runebus_domain.kernel.decider import handle
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.narration import narrate
from tests.support.relay import GAME, Step

SEATS = ("ann", "bob", "cat", "dan")
NO_STAND_IN = replace(GAME, stand_in=None)


class Staked:
    def __init__(self, game=GAME, seats=SEATS, goal=5, **terms):
        self.game, self.decider = game, MatchDecider({game.name: game})
        self.match, self.told, self.now = None, [], 0
        setup = {"goal": goal, "stake": 100}
        self.send(
            "service.test",
            CreateMatch(game.name, seats, setup, pairing="pairing.0.a", turn_seconds=10, **terms),
        )

    def send(self, actor, command):
        context = Context("match.0.a", 1, actor, self.now, SimpleNamespace(entropy=lambda: "seed"))
        outcome = handle(self.decider, self.match, msgspec.to_builtins(command), context)
        if isinstance(outcome, Refusal):
            return outcome
        self.match = self.decider.read_snapshot(self.decider.write_snapshot(outcome.state))
        sentences = (narrate(self.game, each, self.match.created.seats) for each in outcome.change.events)
        self.told += filter(None, map(plain, sentences))
        return None

    def resign(self, *actors):
        for actor in actors:
            assert self.send(actor, Resign()) is None
        return self

    def step(self, count):
        for _ in range(count):
            state = self.match.state
            assert self.send(actor_of(self.match, state.steps % state.seats), Step(1)) is None
        return self

    def time_out(self):
        self.now = self.match.deadline.due
        assert self.send(clock.ACTOR, clock.Wake(self.now)) is None
        return self

    @property
    def ending(self):
        finished = self.match.finished
        return finished and (" ".join(outcomes_of(finished)), finished.payouts)


@pytest.mark.parametrize(
    ("ranks", "teams", "outcomes", "words"),
    [
        ((1, 2, 1, 2), (0, 1, 0, 1), "win loss win loss", "ann and cat win"),
        ((1, 2, 1, 2), (), "draw loss draw loss", "A draw between ann and cat"),
        ((1, 1, 1, 1), (0, 1, 0, 1), "draw draw draw draw", "A draw"),
        ((1, 1, 1, 2), (0, 0, 1, 2), "draw draw draw loss", "A draw between ann, bob and cat"),
        ((3, 2, 1, 2), (0, 1, 0, 1), "loss loss win loss", "cat wins"),
        ((1, 1, 1, 1), (0, 0, 0, 0), "win win win win", "ann, bob, cat and dan win"),
        ((2, 2, 2, 2), (0, 0, 0, 0), "loss loss loss loss", "ann, bob, cat and dan lose"),
    ],
)
def test_a_first_place_is_a_win_unless_another_team_shares_it(ranks, teams, outcomes, words):
    assert " ".join(outcome_of(ranks, teams, seat) for seat in range(4)) == outcomes
    assert verdict(ranks, "score", SEATS, teams) == f"{words} (score)"


def test_a_team_wins_together():
    table = Staked().step(5)
    assert table.ending == ("win loss win loss", (200, 0, 200, 0))
    assert table.told[0] == "The match begins: ann and cat v bob and dan"
    assert table.told[-1] == "ann and cat win (goal)"


def test_without_a_stand_in_a_team_loses_with_whoever_leaves():
    assert Staked(NO_STAND_IN).resign("cat").ending == ("loss win loss win", (0, 200, 0, 200))
    assert Staked(NO_STAND_IN).step(1).time_out().ending == ("win loss win loss", (200, 0, 200, 0))
    uneven = Staked(NO_STAND_IN, (*SEATS, "eve")).resign("bob")
    assert uneven.ending == ("win loss win loss win", (167, 0, 167, 0, 166))


def test_a_seat_that_is_out_gains_nothing_by_a_resignation_and_cannot_end_the_match_by_its_own():
    alone = replace(NO_STAND_IN, teams=None, is_out=lambda state, seat: seat == 2)
    assert Staked(alone).resign("ann").ending == ("loss draw loss draw", (0, 200, 0, 200))
    assert Staked(alone).send("cat", Resign()).code == "not_your_turn"
    # Its partner is still in, so its team is.
    paired = replace(alone, teams=GAME.teams)
    assert Staked(paired).resign("bob").ending == ("win loss win loss", (200, 0, 200, 0))


def test_resigning_never_wins_a_game_that_all_play_together():
    together = replace(NO_STAND_IN, teams=lambda seats: [0] * seats)
    assert Staked(together).resign("ann").ending == ("loss loss loss loss", (100,) * 4)


def test_a_team_whose_ranks_disagree_gets_the_best_of_them():
    game = replace(GAME, result=lambda state: Result((4, 2, 1, 3), "goal") if state.steps else None)
    assert Staked(game).step(1).match.finished.ranks == (1, 2, 1, 2)


def test_malformed_teams_refuse_the_match():
    with pytest.raises(SetupRefused, match=r"teams\(4\) must give one team for each of the 4 seats"):
        Table(replace(GAME, teams=lambda seats: (0, 1)), seats=4)


def test_a_bot_takes_over_and_its_player_can_no_longer_move():
    table = Staked()
    assert table.send("bot.short.0.stand-in", Step(1)).code == "not_seated"
    table.now = 9_999
    table.resign("ann")
    assert table.told[-2:] == ["ann resigns", "The short bot takes over from ann"]
    assert (bots_playing(table.match), table.match.deadline.due) == (("short", None, None, None), 19_999)
    for command in (Step(1), Resign()):
        assert table.send("ann", command).message == "ann has left, and a bot plays their seat"


def test_leaving_out_of_turn_gives_nobody_more_time():
    table = Staked()
    table.now = 9_999
    assert table.resign("cat").match.deadline.due == 10_000


def test_a_leaver_loses_whatever_the_bot_does_and_the_partners_result_stands():
    won = Staked().time_out().step(5)
    assert won.ending == ("loss loss win loss", (0, 0, 400, 0))
    finished = won.match.finished
    assert (finished.ranks, finished.loot, finished.left) == ((3, 2, 1, 2), (0, 0, 5, 0), (0,))
    assert Staked(goal=6).resign("ann").step(6).ending == ("loss win loss win", (0, 200, 0, 200))


def test_without_teams_what_the_bot_wins_goes_to_the_best_who_stayed():
    result = Result((1, 3, 2, 4), "goal", (400, 0, 0, 0))
    game = replace(GAME, teams=None, result=lambda state: result if state.steps else None)
    table = Staked(game).resign("ann").step(1)
    assert table.ending == ("loss loss win loss", (0, 0, 400, 0))
    assert table.match.finished.ranks == (4, 2, 1, 3)


def test_the_match_ends_once_a_single_team_or_no_person_is_left():
    assert Staked().resign("ann", "bob", "cat").ending == ("loss loss loss win", (0, 0, 0, 400))
    among_bots = Staked(bots=(None, "long", "long", "long")).resign("ann")
    assert among_bots.ending == ("loss win loss win", (0, 200, 0, 200))
    assert Staked(seats=SEATS[:2]).resign("ann").ending == ("loss win", (0, 200))


def test_of_seats_that_forfeit_at_once_none_gains_on_those_who_stay():
    game = replace(GAME, waiting=lambda state: (1, 2))
    assert Staked(game).resign("ann").time_out().ending == ("loss loss loss win", (0, 0, 0, 400))
    game = replace(GAME, waiting=lambda state: (1, 2, 3))
    assert Staked(game).resign("ann").time_out().ending == ("loss draw draw draw", (0, 100, 200, 100))


def test_a_stand_in_has_its_own_three_timeouts_and_then_its_team_loses():
    game = replace(GAME, timeout=lambda state, seat, content: Step(1))
    table = Staked(game, goal=99)
    for _ in range(2):
        table.time_out().step(3)
    table.time_out()
    for _ in range(2):
        assert table.time_out().step(3).ending is None
    assert table.time_out().ending == ("loss win loss win", (0, 200, 0, 200))


def test_leaving_too_early_is_no_contest_but_not_once_somebody_has_left_with_a_result():
    early = Staked(min_turns=1).resign("ann").match
    assert (early.finished.reason, early.left) == ("no_contest", ())
    table = Staked(min_turns=1).step(1).resign("ann", "cat")
    assert table.ending == ("loss win loss win", (0, 200, 0, 200))


def test_an_abort_has_no_result_even_for_a_leaver():
    table = Staked().resign("ann")
    table.send("operator.test", AbortMatch("stuck"))
    assert table.ending == ("", (0, 0, 0, 0))


def test_a_table_plays_out_with_the_stand_in():
    table = Table(GAME, {"goal": 7}, seats=4)
    table.play(0, Resign())
    assert table.play_out(["long"] * 4).ranks == (3, 1, 2, 1)
    assert table.state.to_go == 0
