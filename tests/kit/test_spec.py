import pytest

from runebus.host.content.text import FileError
from runebus.matches.scenario import parse_scenario, run_scenario, write_scenario
from runebus.testing import given
from runebus_contracts.match import Resign, Reversed, Undo
from tests.kit.example import lowball

GAME, Bid, BidMade = lowball.GAME, lowball.Bid, lowball.BidMade
START = given(GAME)
BID = START.when(0, Bid(3))
REFUSED = BID.when(0, Bid(1))


def test_steps_chain_and_leave_the_earlier_spec_as_it_was():
    REFUSED.then_refused("already_bid").when(0, Undo()).then(Reversed(BidMade(0, 3)))
    BID.then(BidMade(0, 3)).then_state(bids=(3, None)).when(0, Resign()).then_ranks(2, 1)
    assert START.state.bids == (None, None)


def test_given_events_cannot_be_undone():
    given(GAME, BidMade(0, 3)).when(0, {"type": "undo"}).then_refused("nothing_to_undo")


def test_time_runs_out():
    given(GAME, BidMade(0, 5), turn_seconds=9).when_time_runs_out().then_state(round=2, scores=(0, 0))


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        (lambda: BID.then(BidMade(0, 4)), r"events\[0\].number is 3, not 4"),
        (BID.then, r"not \[\]"),
        (lambda: BID.then_sees(1, BidMade(0, 3)), "number is 0, not 3"),
        (lambda: BID.then_state(round=2), "state.round is 1, not 2"),
        (lambda: BID.then_ranks(1, 2), "isn't over"),
        (lambda: BID.when(0, Resign()).then_ranks(1, 2), r"ranks\[0\] is 2, not 1"),
        (lambda: BID.then_refused("already_bid"), "but got"),
        (lambda: REFUSED.then_refused("bad_number"), "already_bid"),
        (REFUSED.then, "was refused"),
        (lambda: REFUSED.then_state(round=1), "was refused"),
        (lambda: REFUSED.when(1, Bid(1)), "was refused"),
    ],
)
def test_a_wrong_expectation_fails_and_says_where(expectation, message):
    with pytest.raises(AssertionError, match=message):
        expectation()


def test_a_scenario_with_a_timeout_is_read_run_and_written_back():
    text = '{"game": "lowball", "turn_seconds": 9}\n'
    text += '{"seat": 0, "type": "bid", "number": 1}\n{"time_out": true}\n'
    lines = parse_scenario(text)
    assert list(run_scenario(lines, {"lowball": GAME}))[-1]["state"].round == 2
    assert write_scenario(lines) == text
    with pytest.raises(FileError, match="line 3"):
        parse_scenario(text.replace("true", "false"))
