import pytest
from msgspec.structs import replace

from runebus_contracts import gacha, ledger
from runebus_contracts import matchmaking as m
from runebus_contracts.match import AbortMatch, CreateMatch, ForkMatch, MatchAborted, Resign
from runebus_contracts.matchmaking_pairing import PairingFailed, StakeSet, VoidMatch, pairing_of
from runebus_contracts.matchmaking_tickets import NEW_SKILL
from runebus_domain import matchmaking
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.kernel.viewer import redact
from tests.ledger.wallets import OPERATOR
from tests.matchmaking import wager
from tests.matchmaking.live import ANN, BOB, CAT, DAN, GAMES, content_with
from tests.matchmaking.wager import Declare
from tests.matchmaking.world import World

QUEUE = "queue.0.wager-ladder-2"


@pytest.fixture
def world(world):
    """Nobody is a newcomer, whose stakes test_fair_play.py covers."""
    world.sources.publish("matchmaking", content_with(ladder={"newcomer_matches": 0}))
    return world


def spend(world, player, runes):
    world.send(f"wallet{player[6:]}", ledger.Debit(runes, "shop", "pull", "test"))
    return isinstance(world.changes[f"wallet{player[6:]}"][-1].events[-1], ledger.RunesDebited)


def purses(world, *players):
    return [(world.wallet(each).balance, world.wallet(each).held) for each in players]


def trophies(world, *players):
    return [world.profile(each).standing("wager").trophies for each in players]


@pytest.mark.parametrize(
    ("poorer", "ann", "bob", "stake"),
    [
        (10_000, (1_000, 9_000), (2_001, 9_000), 1_500),
        (4_000, (1_000, 9_000), (9_000, 9_000), 2_000),
        (10_000, (9_000, 9_000), (9_000, 9_000), 7_500),
        (10_000, (600, None), (7_000, None), 600),
        (10_000, (600, 1_000), (7_000, None), 1_000),
        (600, (5_000, None), (5_000, None), 500),
    ],
)
def test_the_stake_is_the_mean_of_the_capped_bids_within_what_both_agreed(world, poorer, ann, bob, stake):
    if poorer < 10_000:
        spend(world, BOB, 10_000 - poorer)
    for player, (bid, most) in ((ANN, ann), (BOB, bob)):
        world.join(player, bid=bid, max_stake=most)
    world.wait(1)
    assert purses(world, ANN, BOB) == [(10_000, stake), (poorer, stake)]
    assert world.state(world.matches()[0]).state.stake == stake


def test_a_win_pays_the_pot_the_loot_and_the_trophies(world):
    match = world.duel(ANN, BOB, bid=2_000, loot=300)
    assert (purses(world, ANN, BOB), trophies(world, ANN, BOB)) == ([(12_300, 0), (8_000, 0)], [30, 0])
    assert (world.result(ANN).runes, world.result(ANN).loot, world.result(BOB).runes) == (2_000, 300, -2_000)
    assert world.result(ANN).skill.mu > NEW_SKILL.mu > world.result(BOB).skill.mu
    assert world.state(match).created.rated


def test_four_seats_share_one_pot(world):
    world.duel(CAT, ANN, BOB, DAN, seats=4, bid=1_000)
    assert purses(world, CAT, DAN) == [(13_000, 0), (9_000, 0)]


def test_a_draw_changes_nothing(world):
    world.duel(ANN, BOB)
    world.send(world.match(ANN, BOB).match, Declare(None), BOB)
    world.run()
    assert (purses(world, ANN, BOB), trophies(world, ANN, BOB)) == ([(10_500, 0), (9_500, 0)], [30, 0])


def test_nobody_falls_below_a_checkpoint_but_other_arenas_can_be_lost(world):
    seen = []
    for number, wins in enumerate([True, False, False, True, True, True, False, False, False]):
        world.duel(*[ANN, f"player.0.n{number}"][:: 1 if wins else -1])
        standing = matchmaking.view(world.profile(ANN), GAMES, world.sources).standings["wager"]
        seen.append((standing.trophies, standing.arena.name))
    assert [count for count, _ in seen] == [30, 10, 0, 30, 60, 90, 70, 50, 50]
    assert [name for _, name in seen[3:]] == ["Shore", "Gate", "Hill", "Gate", "Gate", "Gate"]


def test_loot_stops_at_the_days_limit_and_the_history_shows_what_was_paid(world):
    paid = []
    for loser in (BOB, CAT, DAN):
        world.duel(ANN, loser, loot=6_000)
        paid.append(world.result(ANN).loot)
    assert (paid, world.wallet(ANN).balance) == ([6_000, 4_000, 0], 21_500)


def test_two_players_meet_three_times_a_day_and_again_at_midnight():
    world = World(content_with(ticket_seconds=7 * 86_400))
    for _ in range(3):
        world.duel(ANN, BOB)
    world.join(ANN), world.join(BOB)
    records = len(world.logs["queue"])
    world.wait(86_000)
    assert (len(world.matches()), len(world.logs["queue"]) - records) == (3, 3)
    world.wait(400)
    assert len(world.matches()) == 4


def test_spending_before_the_pairing_closes_only_the_spenders_ticket(world):
    world.join(ANN), world.join(BOB)
    since = world.at
    spend(world, BOB, 9_501)
    world.wait(10)
    assert (world.profile(BOB).closed.code, world.matches()) == ("insufficient_runes", [])
    assert world.state(QUEUE).waiting.tickets[ANN].since == since


def test_spending_between_the_balance_and_the_hold_releases_the_other_hold(world):
    world.join(ANN, bid=5_000), world.join(BOB, bid=5_000)
    world.wait(1, until=lambda: world.events("pairing", StakeSet))
    assert spend(world, BOB, 5_001)
    world.run()
    assert (purses(world, ANN, BOB), world.matches()) == ([(10_000, 0), (4_999, 0)], [])
    assert (world.profile(BOB).closed.code, list(world.state(QUEUE).waiting.tickets)) == (
        "insufficient_runes",
        [ANN],
    )


def test_held_runes_cannot_be_spent_or_staked_again_during_the_match(world):
    first = world.match(ANN, BOB, bid=7_000)
    assert not spend(world, ANN, 3_001)
    assert world.match(ANN, CAT, bid=7_000).stake == 2_250
    assert spend(world, ANN, 750)
    world.send(first.match, Declare(1 - first.seat), ANN)
    world.run()
    assert purses(world, ANN, BOB) == [(2_250, 2_250), (17_000, 0)]


def test_a_duel_gets_a_copy_of_each_deck_and_a_missing_deck_is_its_owners_fault(world):
    world.ask(ANN, gacha.TakeStarterPack(), "album")
    world.join(ANN, "tcg"), world.join(BOB, "tcg")
    world.wait(1)
    assert (world.profile(BOB).closed.code, world.wallet(ANN).held) == ("unknown_deck", 0)

    world.ask(BOB, gacha.TakeStarterPack(), "album")
    world.join(BOB, "tcg")
    world.wait(1)
    setup = next(each for each in world.logs["match"] if each.ok).command["setup"]
    owned = {entry.card for entry in world.state("album.0.ann").decks["starter"]}
    assert ([{card["card"] for card in deck} for deck in setup["decks"]], setup["stake"]) == (
        [owned] * 2,
        500,
    )


def test_an_abandoned_duel_ends_by_itself_and_is_settled(world):
    for player in (ANN, BOB):
        world.ask(player, gacha.TakeStarterPack(), "album")
    world.take_turns(world.match(ANN, BOB, game="tcg").match, 4)
    world.wait(6 * 90)
    assert sorted(purses(world, ANN, BOB)) == [(9_500, 0), (10_500, 0)]
    assert world.result(ANN).reason == "timeout"


def test_a_pairing_that_waits_too_long_for_the_ledger_fails_and_leaves_no_hold(world):
    world.join(ANN), world.join(BOB)
    world.wait(1, until=lambda: world.events("pairing", StakeSet))
    world.down.add("wallet")
    world.wait(31)
    assert [each.step for each in world.events("pairing", PairingFailed)] == ["holding"]
    world.down.clear()
    world.run()
    assert (len(world.matches()), purses(world, ANN, BOB)) == (1, [(10_000, 500)] * 2)


def test_a_match_that_is_only_late_is_still_played_for_its_stakes(world):
    world.down.add("match")
    world.join(ANN), world.join(BOB)
    world.wait(3_600)
    world.down.clear()
    world.run()
    assert (len(world.matches()), purses(world, ANN, BOB)) == (1, [(10_000, 500)] * 2)


def test_a_lost_request_for_a_match_fails_the_pairing_and_cannot_be_revived(world):
    world.down.add("match")
    world.join(ANN), world.join(BOB)
    world.wait(1)
    lost, _ = world.commands["match"].popleft()
    world.down.clear()
    world.wait(31)
    assert world.send(lost.stream, lost.command, lost.actor) == "too_late"
    world.run()
    assert (len(world.matches()), purses(world, ANN, BOB)) == (1, [(10_000, 500)] * 2)


def test_tickets_whose_match_is_always_refused_are_not_paired_for_ever(world):
    world.deciders["match"] = MatchDecider({})
    world.join(ANN), world.join(BOB)
    world.wait(60)
    assert (len(world.events("pairing", PairingFailed)), world.profile(ANN).closed.code) == (
        3,
        "unknown_game",
    )
    assert purses(world, ANN, BOB) == [(10_000, 0)] * 2


@pytest.mark.parametrize("extra", [1, -1])
def test_payouts_that_do_not_add_up_refund_the_stakes(world, extra):
    match = world.duel(ANN, BOB, extra=extra, loot=100)
    assert (purses(world, ANN, BOB), world.result(ANN).runes) == ([(10_000, 0)] * 2, 0)
    assert (world.state(match).finished.payouts, world.state(match).finished.loot) == ((500, 500), (0, 0))
    assert world.differences() == [
        "its game's payouts don't add up to the stakes, which were returned; void it"
    ]
    assert world.send(pairing_of(match), VoidMatch("the game's bug")) is None


def test_a_hold_that_an_operator_released_makes_the_escrow_give_back_the_other(world):
    seating = world.match(ANN, BOB)
    world.send("wallet.0.bob", ledger.Release(seating.match))
    world.send(seating.match, Declare(seating.seat), ANN)
    world.run()
    assert (purses(world, ANN, BOB), world.result(ANN).runes) == ([(10_000, 0)] * 2, 0)
    assert world.differences() == [f"it announces a payout of 1,000 runes for {ANN}, who was paid 500"]
    assert world.send(pairing_of(seating.match), VoidMatch("a released hold")) is None


def test_casual_and_bot_matches_and_forks_touch_no_wallet_and_no_trophy(world):
    world.duel(ANN, BOB, mode="casual", loot=100)
    world.ask(ANN, m.PlayBot("wager"))
    world.run()
    world.send(world.matches()[-1], Declare(0, 100), ANN)
    world.run()
    assert (world.logs["wallet"], trophies(world, ANN), world.profile(ANN).standing("wager").wins) == (
        [],
        [0],
        2,
    )

    staked = world.match(ANN, BOB)
    wallet_records = len(world.logs["wallet"])
    for fork in ("match.0.fork", "match.0.mm-fork"):
        world.send(fork, ForkMatch(staked.match, 1))
        world.send(fork, Declare(staked.seat, 100), ANN)
        world.run()
        assert (world.state(fork).created.pairing, world.state(fork).created.mode) == (None, None)
    assert (len(world.logs["wallet"]), trophies(world, ANN)) == (wallet_records, [0])


@pytest.mark.parametrize(
    "field", [{"mode": "ladder"}, {"pairing": "pairing.0.x"}, {"bots": (None, "random")}]
)
def test_a_player_cannot_pass_a_match_off_as_matchmakings(world, field):
    assert world.send("match.0.x", CreateMatch("wager", (ANN, BOB), **field), ANN) == "forbidden"


@pytest.mark.parametrize("bots", [("random",), (None, "nobody")])
def test_a_match_needs_a_known_bot_or_null_for_each_seat(world, bots):
    assert world.send("match.0.x", CreateMatch("wager", (ANN, BOB), bots=bots)) == "bad_seats"


def test_an_abort_releases_the_stakes_and_counts_for_nothing(world):
    match = world.match(ANN, BOB).match
    assert world.send(match, AbortMatch("I am losing"), ANN) == "forbidden"
    assert world.send(match, AbortMatch("no name"), "service.tool") == "forbidden"
    assert world.send(pairing_of(match), VoidMatch("too soon")) == "not_settled"
    assert world.send(match, AbortMatch("a stuck client")) is None
    world.run()

    (aborted,) = world.events("match", MatchAborted)
    assert (aborted, redact(wager.GAME, aborted, 0).by) == (
        MatchAborted(OPERATOR, "a stuck client"),
        "operator",
    )
    assert (purses(world, ANN, BOB), world.result(ANN).outcome) == ([(10_000, 0)] * 2, "aborted")
    assert (world.profile(ANN).standings, world.profile(ANN).playing) == ({}, {})
    assert [world.send(match, AbortMatch("again")), world.send(match, Resign(), ANN)] == [
        "match_finished"
    ] * 2
    assert world.send(pairing_of(match), VoidMatch("nothing")) == "nothing_to_void"


def test_a_void_puts_back_runes_trophies_skill_and_the_checkpoint_once(world):
    world.duel(ANN, CAT), world.duel(BOB, DAN)
    before = [(world.wallet(each).balance, world.profile(each).standings) for each in (ANN, BOB)]
    match = world.duel(ANN, BOB, bid=2_000, loot=300)
    assert (trophies(world, ANN, BOB), world.profile(ANN).standing("wager").checkpoint) == ([60, 10], 50)

    assert [world.send(pairing_of(match), VoidMatch("collusion")) for _ in range(2)] == [
        None,
        "nothing_to_void",
    ]
    world.run()
    assert [(world.wallet(each).balance, world.profile(each).standings) for each in (ANN, BOB)] == before
    entry, voided = (
        world.events("wallet.0.ann", ledger.RunesDebited)[-1],
        world.events("profile", m.ResultVoided)[0],
    )
    assert {(each.by, each.reason) for each in (entry, voided)} == {(OPERATOR, "collusion")}
    assert matchmaking.redact(voided) == replace(voided, by="operator")


def test_a_void_takes_what_a_winner_has_left_and_records_the_rest(world):
    match = world.duel(ANN, BOB, bid=2_000)
    spend(world, ANN, 11_500)
    world.send(pairing_of(match), VoidMatch("cheating"))
    world.run()
    assert purses(world, ANN, BOB) == [(0, 0), (10_000, 0)]
    assert [each.amount for each in world.events("wallet", ledger.CorrectionFellShort)] == [1_500]


def test_a_result_under_a_new_id_is_not_recorded_again(world):
    world.duel(ANN, BOB)
    command = next(each.command for each in world.logs["profile"] if each.command["type"] == "record_result")
    assert world.send("profile.0.ann", command) == "unknown_match"
