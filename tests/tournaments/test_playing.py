import pytest

from runebus.testing import given
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.errors import Refusal
from runebus_contracts.match import AbortMatch, Resign
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_contracts.tournaments import CancelTournament, ReportMatch, WithdrawEntry
from runebus_domain.games import race
from runebus_domain.tournaments.decider import TOURNAMENT
from tests.matchmaking.wager import Declare
from tests.tournaments.hall import ANN, BOB, CAT, DAN, OPERATOR, PLAYERS, STREAM, Hall, new_bus

PRIZES = (Bundle({"runes": 1_000}, {"golden_rune": 1}), Bundle({"runes": 7}))


def test_a_round_robin_pays_its_pool_less_the_rake_and_its_bundles():
    hall = Hall("round-robin", 3, fee=100, shares=(70, 30), rake=10, prizes=PRIZES)
    hall.play_out()
    assert hall.table() == [(1, ANN, 2), (2, BOB, 1), (3, CAT, 0)]
    assert hall.gains() == [-100 + 189 + 1_000, -100 + 81 + 7, -100]
    assert "golden_rune" in str(hall.bus.state("inventory.0.p0"))


def test_those_who_tie_share_the_pool_and_the_lot_gives_out_the_bundles():
    hall = Hall("swiss", 2, fee=100, prizes=PRIZES)
    hall.play_out(lambda players: None)
    assert [(rank, points) for rank, _, points in hall.table()] == [(1, 0.5), (1, 0.5)]
    assert sorted(hall.gains()) == [7, 1_000]


def test_a_swiss_gives_a_bye_a_point_and_pauses_between_rounds():
    hall = Hall("swiss", 3, rounds=2, break_seconds=30)
    hall.play_round()
    assert [(each.match, each.points) for each in hall.report.rounds[0][1:]] == [(None, (1,))]
    assert hall.report.round == 1
    hall.bus.advance(30)
    hall.play_out()
    assert sum(points for _, _, points in hall.table()) == 4


def test_a_knockout_ranks_by_the_round_reached():
    hall = Hall("knockout", 5)
    hall.play_out()
    assert [rank for rank, _, _ in hall.table()] == [1, 2, 3, 3, 5]
    assert hall.table()[0] == (1, ANN, 3)


@pytest.mark.parametrize("format", ["swiss", "knockout", "round-robin"])
def test_bots_play_under_ids_of_their_own_whatever_goes_wrong_and_the_prize_passes_over_them(format):
    bus = new_bus([race.GAME], faults=True, seed=len(format))
    hall = Hall(
        format, 1, game="race", bus=bus, bots=4, bot="random", setup={"goal": 9}, fee=50, turn_seconds=600
    )
    while hall.report.status == "running":
        for board in (each for each in hall.live if ANN in each.players):
            bus.send(board.match, Resign(), actor=ANN)
        bus.advance(31)
    played = [board for boards in hall.report.rounds for board in boards if board.match]
    assert all(bus.state(board.match).created.seats == board.players for board in played)
    assert {player for _, player, _ in hall.table()} == {ANN, *(f"bot.random.{n}" for n in range(101, 105))}
    assert (hall.report.status, bus.audit()) == ("finished", [])
    assert [each.prize.amount for each in hall.report.standings if each.prize] == [50]


def test_in_a_game_for_four_the_two_entrants_lead_a_team_each_with_bots_for_partners():
    hall = Hall("knockout", 2, game="tug", bot="random")
    [[board]] = hall.report.rounds
    match = hall.bus.state(board.match)
    assert match.created.seats == (*board.players, "bot.random.2", "bot.random.3")
    assert board.winner == board.players[match.finished.ranks.index(1)]


def test_a_drawn_knockout_is_played_again_with_the_seats_changed_and_then_goes_by_lot():
    hall = Hall("knockout", 2)
    first = hall.live[0]
    hall.end(first, None)
    assert hall.live[0].players == first.players[::-1]
    hall.play_out(lambda players: None)
    [[board]] = hall.report.rounds
    assert ([each.why for each in board.earlier], board.points) == (["drawn", "drawn"], (0.5, 0.5))
    assert board.winner == hall.table()[0][1] == hall.bus.state(STREAM).progress.seeds[0]


def test_an_aborted_match_is_played_again_twice_and_then_gives_no_points():
    hall = Hall("swiss", 2)
    for _ in range(3):
        hall.do(AbortMatch("a fault"), stream=hall.live[0].match)
    [[board]] = hall.report.rounds
    assert (board.outcome, board.points, len(board.earlier), hall.bus.audit()) == ("no_result", (0, 0), 2, [])


def test_a_void_replays_a_match_of_the_open_round_strikes_an_earlier_one_and_leaves_a_finished_event():
    hall = Hall("round-robin")

    def void(board):
        hall.do(VoidMatch("cheating"), stream=pairing_of(board.match))

    hall.end(board := hall.board_of(ANN), ANN)
    void(board)
    assert (hall.board_of(ANN).outcome, len(hall.live)) == ("playing", 2)
    hall.play_round()
    void(hall.board_of(ANN, 0))
    assert (hall.board_of(ANN, 0).outcome, hall.board_of(ANN, 0).points) == ("voided", (0, 0))
    hall.play_out()
    before = hall.table()
    assert {player: points for _, player, points in before}[ANN] == 2
    void(hall.board_of(ANN))
    assert (hall.table(), hall.bus.audit()) == (before, [])


def test_a_void_after_a_knockouts_round_leaves_the_bracket():
    hall = Hall("knockout")
    hall.play_round()
    before = hall.report
    hall.do(VoidMatch("cheating"), stream=pairing_of(hall.board_of(ANN, 0).match))
    assert hall.report == before


def test_a_no_show_loses_on_time_and_the_second_time_in_a_row_is_withdrawn():
    hall = Hall("round-robin", game="race", bus=new_bus([race.GAME]), setup={"goal": 2}, turn_seconds=60)
    for _ in range(2):
        for board in hall.live:
            if (first := board.players[0]) != DAN:
                hall.do(race.Add(1 if DAN in board.players else 2), first, board.match)
        hall.bus.advance(61)
    assert [each.left for each in hall.report.standings if each.player == DAN] == ["no_show"]
    assert [hall.board_of(DAN, round).outcome for round in range(3)] == ["played", "played", "forfeit"]


def test_whoever_withdraws_finishes_their_match_is_paired_no_more_and_wins_nothing():
    hall = Hall("swiss", fee=10, rounds=2)
    hall.do(WithdrawEntry(), ANN)
    hall.play_out()
    assert hall.board_of(ANN, 0).outcome == "played"
    assert sorted(player for board in hall.report.rounds[1] for player in board.players) == [BOB, CAT, DAN]
    assert (hall.gains()[0], sum(hall.gains())) == (-10, 0)


def test_in_a_knockout_a_withdrawal_gives_a_walkover():
    hall = Hall("knockout")
    hall.do(WithdrawEntry(), ANN)
    hall.play_out()
    assert (hall.board_of(ANN).outcome, hall.table()[1][1]) == ("forfeit", ANN)


def test_with_nobody_left_to_win_the_fees_go_back():
    hall = Hall("swiss", 2, fee=10)
    for player in (ANN, BOB):
        hall.do(WithdrawEntry(), player)
    hall.play_out()
    assert hall.gains() == [0, 0]


def test_a_suspended_player_forfeits_and_is_withdrawn():
    hall = Hall("knockout", 2, start=False)
    hall.bus.announce(ANN, "suspended")
    hall.do(messages.StartTournament())
    assert [(each.player, each.left) for each in hall.report.standings] == [(BOB, None), (ANN, "suspended")]


def test_cancelling_aborts_the_matches_and_refunds_everyone():
    hall = Hall("knockout", fee=100, rake=10, prizes=PRIZES)
    hall.do(WithdrawEntry(), DAN)
    hall.play_round()
    [final] = hall.live
    hall.do(CancelTournament("rain"))
    assert hall.bus.state(final.match).finished.reason == "aborted"
    assert (hall.gains(), hall.bus.audit()) == ([0] * 4, [])
    assert hall.refusal(CancelTournament("rain")) == "tournament_over"


def test_a_match_that_begins_after_the_cancellation_is_aborted_too():
    hall = Hall("knockout", 2, start=False)
    hall.bus.send(STREAM, messages.StartTournament(), actor=OPERATOR)
    hall.do(CancelTournament("rain"))
    assert hall.bus.records(STREAM)[-1].events[0]["type"] == "stray_match_found"
    assert [hall.bus.state(each).finished.reason for each in hall.bus.streams("match")] == ["aborted"]


def failed(code, at_fault=None, decks=(None, None)):
    terms = messages.TournamentTerms("duel", "knockout", "Cup", max_entrants=4)
    events = [
        messages.TournamentCreated(terms, messages.TableSeating(2, (0, 1), "random"), (), OPERATOR, 1),
        *map(messages.EntrantJoined, (ANN, BOB), (1, 2), decks),
    ]
    started = given(TOURNAMENT, *events).when(messages.StartTournament(), actor=OPERATOR)
    report = ReportMatch(
        started.events[-1].orders[0].match, "failed", fault=Refusal(code, "so"), at_fault=at_fault
    )
    return started.when(report, actor="service.tournaments").events


def test_a_match_that_fails_to_start_is_ordered_again_forfeited_or_calls_the_tournament_off():
    [again] = failed("pairing_timed_out", decks=("a", "b"))[0].orders
    assert (again.match[-6:], again.decks) == ("-1-1-2", {ANN: "a", BOB: "b"})
    assert failed("unknown_deck", ANN, ("a", "b"))[0].orders[0].decks == {BOB: "b"}
    assert failed("bad_setup", None, ("a", "b"))[0].orders[0].decks == {}
    assert failed("too_many_matches", ANN, ("a", "b"))[0].winner == BOB
    assert failed("unknown_game")[0].reason == "its matches can't be started: so"


def test_the_decider_refuses_pairs_that_break_the_rules_and_a_second_pairing():
    hall = Hall("swiss", bus=new_bus(without=["swiss_rounds"]))
    assert hall.refusal(messages.PairRound(1, ((0, 1), (1, 2)))) == "bad_pairs"
    hall.do(WithdrawEntry(), PLAYERS[0])
    hall.do(messages.PairRound(1, ((0, 1), (2, 3))))
    assert hall.board_of(ANN).outcome == "forfeit"
    assert hall.refusal(messages.PairRound(1, ((0, 2), (1, 3)))) == "stale_report"


def test_a_snapshot_gives_the_state_back():
    hall = Hall("knockout", 5, fee=3)
    hall.do(Declare(None), hall.live[0].players[0], hall.live[0].match)
    state = hall.bus.state(STREAM)
    assert TOURNAMENT.read_snapshot(TOURNAMENT.write_snapshot(state)) == state


@pytest.mark.parametrize("seed", range(3))
def test_the_scenes_end_well_under_faults(seed):
    assert new_bus([race.GAME], faults=True, seed=seed).play_scenes(8) == []
