"""The bundled figures, on the real rules. docs/features/rewards.md has the longer run."""

from dataclasses import replace

from runebus.extension import GAMES, events_in
from runebus.extension.cli import load_content
from runebus.features.matchmaking.service import matchmaking_service
from runebus.features.rewards.service import SERVICE
from runebus.testing import SimulatedBus
from runebus_contracts.ledger import CurrencyCredited
from runebus_contracts.matchmaking import PlayBot
from runebus_contracts.rewards import ClaimStreak
from runebus_domain.rewards import CONTENT
from runebus_domain.rewards.content import checked_content
from spades import GAME as SPADES
from tests.support.processes import ROOT
from tools.benchmarks.economy import most_runes, simulate

ANN = "player.0.ann"


def test_three_matches_a_day_against_a_bot_open_a_pack_about_every_day():
    *_, week = simulate(7, 3, ["army"], seed=1)
    assert (week.matches, 0 < week.wins < 21) == (21, True)
    assert 6 <= week.packs <= 8
    assert 4_500 <= (week.runes["quest"] + week.runes["streak"]) / 7 <= 5_500


def test_a_script_that_wins_all_day_gets_no_more_than_the_stated_most():
    best_day, week = most_runes(load_content(CONTENT))
    assert (best_day, week) == (12_000, 37_500)
    totals = [each.runes["quest"] + each.runes["streak"] for each in simulate(3, 16, [], seed=1, script=True)]
    # The first day finishes the week's quests too. A race has no events for the pool's.
    assert totals == [9_250, 9_250 + 3_350, 9_250 + 3_350 + 3_450]


def test_spades_has_a_daily_reward_and_a_quest_in_chips_from_content_alone(monkeypatch):
    monkeypatch.setenv("RUNEBUS_CONTENT", str(ROOT / "examples/spades/content"))
    games = {"spades": SPADES}
    ours = replace(SERVICE, content={"rewards": checked_content(games)}, adapt=None)
    bus = SimulatedBus(ours, matchmaking_service(games), games=[SPADES])
    assert bus.send("rewards.0.ann", ClaimStreak(), actor=ANN).ok
    assert bus.send("profile.0.ann", PlayBot("spades", "random", setup={"hands": 1}), actor=ANN).ok
    bus.run_until_quiet()
    (stream,), content = bus.state("profile.0.ann").playing, load_content(SPADES.content)
    seat = bus.state(stream).created.seats.index(ANN)
    while (match := bus.state(stream)).finished is None:
        for move in list(SPADES.legal_moves(match.state, seat, content))[:1]:
            bus.send(stream, move, actor=ANN)
        bus.advance(5)
    bus.advance(5)
    won = [e["trick"]["winner"] for r in bus.records(stream) for e in r.events if e["type"] == "trick_won"]
    (counts,) = bus.state("rewards.0.ann").matches.values()
    assert {"tricks": sum(winner % 2 == seat % 2 for winner in won)} in counts.values()
    credits = [each for record in bus.records("wallet.0.ann") for each in events_in(record, CurrencyCredited)]
    assert [(each.amount, each.currency) for each in credits if each.purpose == "streak"] == [(100, "chips")]
    assert bus.audit() == []


def test_a_site_with_no_use_for_runes_has_the_page_only_if_its_project_has_rewards(monkeypatch):
    assert [SERVICE.has_pages({name: GAMES[name]}, {}) for name in ("tcg", "army")] == [True, False]
    monkeypatch.setenv("RUNEBUS_CONTENT", str(ROOT / "examples/spades/content"))
    assert SERVICE.has_pages({"spades": SPADES}, {})
