from structlog.testing import CapturingLogger

from runebus.features.matchmaking.service import matchmaking_service
from runebus.features.tournaments import series
from runebus.features.tournaments.service import tournaments_service
from runebus.testing import SimulatedBus
from runebus_contracts.tournaments import JoinTournament
from tests.tournaments.hall import ANN, DUEL, STREAM, Hall


def test_a_series_whose_next_edition_is_refused_ends_with_a_warning_that_says_why(monkeypatch):
    # The simulated bus drops warnings.
    monkeypatch.setattr(series, "log", log := CapturingLogger())
    games = {DUEL.name: DUEL}
    bus = SimulatedBus(tournaments_service(games), matchmaking_service(dict(games)), games=[DUEL])
    hall = Hall("knockout", 0, bus=bus, starts_in=100, every_seconds=1_000)
    games.clear()
    bus.advance(100)
    assert hall.refusal(JoinTournament(), ANN) == "tournament_over"
    bus.run_until_quiet()
    (warning,) = (each.kwargs for each in log.calls)
    assert (warning["tournament"], list(bus.streams("tournament"))) == (hall.report.next_edition, [STREAM])
    assert "no game called 'duel'" in warning["cause"]
