import pytest
from msgspec.structs import replace

from runebus.features.tournaments.service import tournaments_service
from runebus.testing import given
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Wake
from runebus_contracts.tournaments import (
    CancelTournament,
    CheckIn,
    CreateTournament,
    JoinTournament,
    TournamentTerms,
    WithdrawEntry,
)
from tests.tournaments.hall import ANN, BOB, CAT, DAN, DUEL, OPERATOR, STREAM, TUG, Hall

GAMES = {
    "duel": DUEL,
    "solo": replace(DUEL, name="solo", min_seats=1, max_seats=1),
    "together": replace(TUG, name="together", teams=lambda seats: (0,) * seats),
}
TOURNAMENT = tournaments_service(GAMES).aggregates[0]


def created(**terms):
    create = CreateTournament(TournamentTerms(**{"game": "duel", "format": "swiss"} | terms))
    return given(TOURNAMENT, at=1_000).when(create, actor=OPERATOR)


@pytest.mark.parametrize(
    ("terms", "code"),
    [
        ({"game": "chess"}, "unknown_game"),
        ({"game": "solo"}, "bad_seats"),
        ({"game": "together"}, "bad_seats"),
        ({"bot": "genius"}, "bad_terms"),
        ({"name": "a\x1bb"}, "bad_terms"),
        ({"format": "knockout", "rounds": 3}, "bad_terms"),
        ({"format": "round-robin", "bots": 33}, "bad_terms"),
        ({"bots": 5, "max_entrants": 4}, "bad_terms"),
        ({"every_seconds": 60}, "bad_terms"),
        ({"check_in_seconds": 60}, "bad_terms"),
        ({"fee": 5, "currency": "gold"}, "bad_terms"),
        ({"fee": 5, "shares": (60, 30)}, "bad_terms"),
        ({"rake": 5}, "bad_terms"),
        ({"prizes": (Bundle(items={"crown": 1}),)}, "bad_terms"),
        ({"setup": {"colour": "red"}}, "bad_setup"),
        ({"setup": {"stake": 5}}, "bad_setup"),
        ({"starts_at": 0, "bots": 1}, "too_few_entrants"),
    ],
)
def test_terms_that_could_never_work_are_refused(terms, code):
    created(**terms).then_refused(code)


def test_a_player_acts_only_for_themself():
    entered = created().when(JoinTournament(), actor=ANN)
    for command in (
        WithdrawEntry(ANN),
        JoinTournament(player=CAT),
        CancelTournament("no"),
        messages.StartTournament(),
    ):
        entered.when(command, actor=BOB).then_refused("forbidden")
    entered.when(JoinTournament(), actor=ANN).then_refused("already_entered")
    entered.when(JoinTournament(deck="mine"), actor=BOB).then_refused("no_decks")
    entered.when(WithdrawEntry(ANN), actor=OPERATOR).then(messages.EntrantLeft(ANN, "removed"))


def test_a_guest_enters_only_where_nothing_is_at_stake():
    join = JoinTournament(as_guest=True)
    created().when(join, actor=ANN).then(messages.EntrantJoined(ANN, 1, None))
    created(fee=1).when(join, actor=ANN).then_refused("account_needed")
    created(prizes=(Bundle({"runes": 1}),)).when(join, actor=ANN).then_refused("account_needed")


def test_a_fee_that_is_being_paid_keeps_a_place_and_is_refunded_if_it_comes_too_late():
    paying = created(fee=5, bots=2, max_entrants=3).when(JoinTournament(), actor=ANN)
    paying.when(JoinTournament(), actor=BOB).then_refused("tournament_full")
    for closing in (messages.StartTournament(), CancelTournament("rain")):
        late = paying.when(closing, actor=OPERATOR).when(
            messages.ReportFee(ANN, 1), actor="service.tournaments"
        )
        late.then(messages.FeeRefunded(ANN, 1, 5, "runes"))
        late.when(messages.ReportFee(ANN, 1), actor="service.tournaments").then_refused("stale_report")


def test_an_outage_takes_none_of_the_time_to_check_in():
    entered = created(starts_at=100_000, check_in_seconds=60, name="Cup").when(JoinTournament(), actor=ANN)
    late = entered.when(Wake(40_000), actor="service.clock", at=500_000)
    late.then(messages.CheckInOpened("Cup", (ANN,), 560_000, 500_000))
    cut_short = entered.when_time_runs_out().when(
        Wake(100_000, ((70_000, 200_000),)), actor="service.clock", at=200_000
    )
    cut_short.then(messages.CheckInOpened("Cup", (ANN,), 230_000, 200_000))


def test_a_player_who_cannot_pay_is_not_entered():
    hall = Hall("swiss", 1, fee=10**8, start=False)
    assert (hall.report.entrants, hall.gains(), hall.bus.audit()) == (0, [0], [])


def test_withdrawing_before_the_start_refunds_the_fee_and_frees_the_place():
    hall = Hall("swiss", 2, fee=40, max_entrants=3, start=False)
    hall.do(WithdrawEntry(), ANN)
    assert (hall.gains(), hall.report.pool) == ([0, -40], 40)
    hall.do(JoinTournament(), ANN)
    assert (hall.gains(), hall.report.status) == ([-40, -40], "registering")
    hall.do(JoinTournament(), CAT)
    assert hall.report.status == "running"
    assert hall.refusal(JoinTournament(), DAN) == "already_started"


def test_those_who_do_not_check_in_are_dropped_and_refunded():
    hall = Hall("swiss", 2, fee=40, starts_in=600, check_in_seconds=300)
    assert hall.refusal(CheckIn(), ANN) == "no_check_in"
    hall.bus.advance(400)
    hall.do(CheckIn(), ANN)
    hall.do(JoinTournament(), CAT)
    hall.bus.advance(200)
    assert (sorted(hall.live[0].players), hall.gains()) == ([ANN, CAT], [-40, 0])


def test_with_too_few_at_its_start_it_is_cancelled_and_the_next_edition_is_still_held():
    hall = Hall("knockout", 1, fee=40, starts_in=100, every_seconds=1_000, editions=2)
    first = hall.report.starts_at
    hall.bus.advance(100)
    assert (hall.report.why_cancelled, hall.gains()) == ("it needs 2 entrants to start, and has 1", [0])
    second = hall.report.next_edition
    assert hall.bus.state(second).progress.starts_at == first + 1_000_000
    hall.bus.advance(5_000)
    assert (sorted(hall.bus.streams("tournament")), hall.bus.audit()) == (sorted([STREAM, second]), [])


@pytest.mark.parametrize("keep_series", [False, True])
def test_cancelling_before_the_start_ends_a_series_unless_it_is_kept(keep_series):
    hall = Hall("knockout", 0, starts_in=100, every_seconds=1_000)
    hall.do(CancelTournament("a holiday", keep_series=keep_series))
    assert len(hall.bus.streams("tournament")) == 1 + keep_series
