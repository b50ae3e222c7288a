from structlog.testing import CapturingLogger

from runebus.features.matchmaking.service import matchmaking_service
from runebus.features.tournaments import series
from runebus.features.tournaments.service import tournaments_service
from runebus.testing import SimulatedBus
from runebus_contracts.errors import Refusal
from runebus_contracts.tournaments import JoinTournament, ReportEdition
from tests.tournaments.hall import ANN, DUEL, STREAM, Hall


def test_a_series_whose_next_edition_is_refused_ends_with_a_warning_and_no_link_to_it(monkeypatch):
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
    (refused,) = bus.records(STREAM)[-1].events
    assert (refused["type"], refused["tournament"]) == ("next_edition_refused", warning["tournament"])
    assert (hall.report.next_edition, list(bus.streams("tournament"))) == (None, [STREAM])
    assert "no game called 'duel'" in warning["cause"]
    assert hall.refusal(ReportEdition(refused["tournament"], Refusal("bad_terms", "again"))) == "stale_report"
    assert bus.audit() == []
