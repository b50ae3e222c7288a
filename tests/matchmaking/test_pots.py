"""Entry fees, from a ticket to the wallets. The `world` fixture audits after each test."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from runebus.cli.flags.clocks import DEFAULT_CLOCKS
from runebus.cli.flags.server import ServerFlags
from runebus.errors import RunebusError
from runebus.features.ledger.service import SERVICE as LEDGER
from runebus.features.matchmaking.service import matchmaking_service
from runebus.host.content.catalogue import Catalogue
from runebus_contracts import ledger
from runebus_contracts import matchmaking as m
from runebus_contracts.match import AbortMatch
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from runebus_contracts.matchmaking_starts import StartMatch
from runebus_contracts.matchmaking_tickets import PotResult
from runebus_contracts.players import stream_of
from runebus_contracts.pots import Pot, share_pot
from runebus_domain.matchmaking.pots import shares_by_seat
from tests.ledger.wallets import TERMS
from tests.matchmaking.live import ANN, BOB, CAT, CONTENT, DAN, GAMES
from tests.matchmaking.wager import Declare
from tests.matchmaking.world import World

POT = Pot(100, "gems", rake=5)
GEMS = replace(TERMS, currencies={"gems": ledger.CurrencyTerms("Gems", 500)})


def with_pot(world, pot=POT):
    pots = {game: {"casual": pot, "private": pot} for game in ("wager", "tug")}
    world.sources.publish("ledger", GEMS)
    world.sources.publish("matchmaking", replace(CONTENT, pots=pots))
    return world


@pytest.fixture
def world(world):
    return with_pot(world)


def gems(world, *players):
    return [world.wallet(player).available_in("gems") for player in players]


def named(world, *players):
    for player in players:
        world.send(stream_of(player, "profile"), m.ConfirmAccount())


@pytest.mark.parametrize(
    ("total", "ranks", "shares", "teams", "kept"),
    [
        (100, (2, 1, 3), (70, 30), (), [30, 70, 0]),
        (100, (1, 1, 3), (70, 30), (), [50, 50, 0]),
        (100, (1, 2, 2), (70, 30), (), [70, 15, 15]),
        (80, (1, 2), (50, 30, 20), (), [50, 30]),
        (101, (2, 1, 2, 1), (100,), (0, 1, 0, 1), [0, 51, 0, 50]),
        (120, (1, 1, 1), (100,), (0, 1, 1), [60, 30, 30]),
        (3, (2, 1), (50, 50), (), [1, 2]),
    ],
)
def test_a_pot_is_shared_by_place_and_team_and_the_remainder_goes_to_the_better(
    total, ranks, shares, teams, kept
):
    assert [each.amount for each in share_pot(total, ranks, shares, 0, teams)] == kept


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 10**10), st.lists(st.integers(1, 5), min_size=1, max_size=16), st.integers(0, 50))
def test_the_shares_add_up_to_the_pot_and_a_better_rank_never_gets_less(total, ranks, rake):
    shares = share_pot(total, ranks, (34, 33, 33), rake)
    assert (sum(map(sum, shares)), sum(each.rake for each in shares)) == (total, total * rake // 100)
    by_rank = [-amount for _, amount in sorted(zip(ranks, (-each.amount for each in shares), strict=True))]
    assert by_rank == sorted(by_rank, reverse=True)


def test_a_player_who_left_forfeits_to_their_partner():
    shares = shares_by_seat(Pot(10), (1, 2, 4, 2), (0, 1, 0, 1), left=(2,))
    assert [each.amount for each in shares] == [40, 0, 0, 0]


def test_the_winner_takes_the_pot_less_the_rake_and_is_told_so(world):
    seating = world.match(ANN, BOB, mode="casual")
    assert (seating.terms.pot, gems(world, ANN, BOB), world.wallet(ANN).balance_in("gems")) == (
        POT,
        [400, 400],
        500,
    )
    world.send(seating.match, Declare(seating.seat), ANN)
    world.run()
    assert gems(world, ANN, BOB) == [590, 400]
    assert (world.result(ANN).pot, world.result(ANN).runes) == (PotResult("gems", 100, 190, False), 0)
    assert [
        each.amount for each in world.events("wallet", ledger.CurrencyDebited) if each.account == "rake"
    ] == [10]


def test_a_team_shares_a_pot_in_runes_and_a_void_puts_every_wallet_back(world):
    players, start = (ANN, BOB, CAT, DAN), TERMS.terms.starting_runes
    match = with_pot(world, Pot(101, rake=5)).duel(*players, game="tug", mode="casual")
    assert sorted(world.result(each).runes for each in players) == [-101, -101, 91, 91]
    assert sorted(world.wallet(each).balance - start for each in players) == [-101, -101, 91, 91]
    world.send(pairing_of(match), VoidMatch("cheating"))
    world.run()
    assert {world.wallet(each).balance for each in players} == {start}


def test_a_void_takes_what_the_winner_has_left(world):
    match = world.duel(ANN, BOB, mode="casual")
    world.send("wallet.0.ann", ledger.Debit(550, "shop", "x", "c", "gems"))
    world.send(pairing_of(match), VoidMatch("cheating"))
    world.run()
    assert gems(world, ANN, BOB) == [0, 500]
    assert [(each.amount, each.currency) for each in world.events("wallet", ledger.CorrectionFellShort)] == [
        (50, "gems")
    ]


@pytest.mark.parametrize("ending", ["draw", "abort", "released hold"])
def test_fees_go_back_whole_after(world, ending):
    seating = world.match(ANN, BOB, mode="casual")
    if ending == "released hold":
        world.send("wallet.0.bob", ledger.Release(seating.match))
    if ending == "abort":
        assert world.send(seating.match, AbortMatch("stuck")) is None
    else:
        world.send(seating.match, Declare(None if ending == "draw" else seating.seat), ANN)
    world.run()
    assert gems(world, ANN, BOB) == [500, 500]
    assert world.result(ANN).pot == world.result(BOB).pot == PotResult("gems", 100, 100, True)


def test_a_queue_with_a_fee_takes_no_guest_no_bot_and_nobody_who_cannot_pay(world):
    assert world.ask(CAT, m.JoinQueue("wager")) == "account_needed"
    world.send("wallet.0.bob", ledger.Debit(401, "shop", "x", "c", "gems"))
    world.join(BOB, mode="casual")
    world.join(ANN, mode="casual")
    world.wait(60)
    assert world.profile(BOB).closed.message == "the entry fee is 100 gems, and you have 99"
    assert (world.matches(), world.profile(ANN).open is not None) == ([], True)


def test_a_player_who_spends_the_fee_while_waiting_costs_the_other_nothing(world):
    world.join(BOB, mode="casual")
    world.run()
    world.send("wallet.0.bob", ledger.Debit(401, "shop", "x", "c", "gems"))
    world.join(ANN, mode="casual")
    world.wait(5)
    assert (world.profile(BOB).closed.code, gems(world, ANN)) == ("insufficient_runes", [500])
    assert world.profile(ANN).open.ticket.returned


def test_nobody_pays_a_fee_that_was_changed_after_they_saw_it(world):
    world.join(ANN, mode="casual", fee={"gems": 100})
    with_pot(world, Pot(200, "gems"))
    assert [world.join(BOB, mode="casual", fee=fee) for fee in ({"gems": 100}, {})] == ["fee_not_agreed"] * 2
    world.join(BOB, mode="casual")
    world.wait(60)
    assert world.matches() == []
    for player in (ANN, BOB):
        world.ask(player, m.KeepTicket())
    assert (world.profile(ANN).closed.code, world.profile(BOB).closed) == ("fee_not_agreed", None)


def test_an_invitation_has_a_pot_only_if_the_host_asks_and_the_guest_agrees_and_its_rematch_has_none(world):
    named(world, ANN, BOB)
    assert world.ask(ANN, m.Invite("wager", fee={"gems": 5})) == "fee_not_agreed"
    assert world.ask(ANN, m.Invite("wager", 3, bots=("random",), fee=POT.price)) == "bad_pot"
    world.ask(CAT, m.Invite("wager"))
    assert world.profile(CAT).open.ticket.terms.pot is None
    world.ask(ANN, m.Invite("wager", fee=POT.price))
    world.run()
    code = world.profile(ANN).open.code
    assert world.ask(DAN, m.AcceptInvitation(code, fee=POT.price)) == "account_needed"
    world.ask(BOB, m.AcceptInvitation(code))
    world.run()
    assert world.profile(BOB).closed.code == "fee_not_agreed"
    world.ask(BOB, m.AcceptInvitation(code, fee=POT.price))
    world.run()
    world.send(world.matches()[0], Declare(1), ANN)
    world.run()
    for player in (ANN, BOB):
        world.ask(player, m.Rematch())
    world.run()
    assert (len(world.matches()), gems(world, ANN, BOB)) == (2, [400, 590])


def test_players_at_terminals_agree_to_an_invitations_fee(world):
    def asked(**flags):
        finder = ServerFlags(fee=100, currency="Gems", **flags)._finder(
            GAMES["wager"], "", (), None, DEFAULT_CLOCKS
        )
        return finder.args

    named(world, ANN, BOB)
    invite, for_the_guest = asked(invite=True)
    assert for_the_guest.endswith(" --fee 100 --currency gems")
    world.ask(ANN, invite)
    world.run()
    world.ask(BOB, asked(code=world.profile(ANN).open.code)[0])
    world.run()
    assert gems(world, ANN, BOB) == [400, 400]
    with pytest.raises(RunebusError, match="against bots has no entry fee"):
        asked()


def test_a_server_starts_a_match_for_any_pot_of_people_in_a_currency_that_exists(world):
    def start(seats, **terms):
        return world.send("pairing.0.mm-x", StartMatch("wager", seats, **terms))

    assert start((ANN, "bot.random"), pot=POT) == start((ANN, BOB), pot=POT, stake=500) == "bad_pot"
    assert start((ANN, BOB), pot=Pot(1, "gold")) == "unknown_currency"
    assert start((ANN, BOB, CAT), pot=Pot(33, "gems", (70, 30), 10)) is None
    world.run()
    world.send("match.0.mm-x", Declare(2), ANN)
    world.run()
    assert gems(world, ANN, BOB, CAT) == [481, 480, 530]


def test_a_currency_that_goes_before_the_fees_are_held_fails_the_match_at_once(world):
    world.send("pairing.0.mm-x", StartMatch("wager", (ANN, BOB), pot=POT))
    world.sources.publish("ledger", TERMS)
    world.run()
    assert world.state("pairing.0.mm-x").fault.code == "unknown_currency"


def told(world, words):
    return any(words in cause for cause in world.differences())


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda share: replace(share, amount=200, rake=0), "rake is +0 gems, and should be -10"),
        (lambda share: replace(share, currency="runes"), "pot is +200 runes, and should be +0"),
    ],
)
def test_the_audit_finds_a_share_that_is_paid_wrongly(monkeypatch, fault, words):
    real = ledger.PayOut
    monkeypatch.setattr(
        "runebus_domain.matchmaking.pairing.orders._shares",
        lambda shared, match: [
            (ANN, "wallet", fault(real(190, ledger.escrow_of(match), match, "gems", 10, "pot")))
        ],
    )
    world = with_pot(World())
    world.duel(ANN, BOB, mode="casual")
    assert told(world, words)


def test_the_audit_finds_a_pot_that_balances_but_goes_to_the_loser(monkeypatch):
    target = "runebus_domain.matchmaking.pairing.settling.shares_by_seat"
    monkeypatch.setattr(target, lambda *facts: shares_by_seat(*facts)[::-1])
    world = with_pot(World())
    world.duel(ANN, BOB, mode="casual")
    assert told(world, f"{BOB}'s pot is +200 gems")
    assert told(world, f"{ANN}'s result doesn't say")


def test_the_audit_finds_a_void_that_never_reaches_the_wallets():
    world = with_pot(World())
    match = world.duel(ANN, BOB, mode="casual")
    world.down.add("wallet")
    world.send(pairing_of(match), VoidMatch("cheating"))
    world.run()
    assert told(world, "correction is +0 gems, and should be -90")


def test_the_audit_finds_a_fee_for_a_match_that_had_none():
    world = World()
    world.send("wallet.0.ann", ledger.Debit(5, "rake", "entry_fee", world.duel(ANN, BOB, mode="casual")))
    assert told(world, "it has no pot")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[army.ladder]\nfee = 0", "army.ladder.fee: expected"),
        ("[army.ladder]\nfee = 5\nrake = 2.5", "army.ladder.rake: expected"),
        ("[army.ladder]\nfee = 5\nshares = [60, 30]", "army.ladder: `shares` are percentages"),
        ("[army.ladder]\nfee = 5\nshares = [30, 70]", "army.ladder: `shares` begin with first"),
        ("[tug.casual]\nfee = 5\nshares = [50, 30, 20]", "tug.casual.shares: tug has at most 2 places"),
        (
            "[army.ladder]\nfee = 5\ncurrency = 'gems'",
            "army.ladder.currency: the ledger has no currency 'gems'",
        ),
        ("[armi.ladder]\nfee = 5", "did you mean army?"),
        ("[army.ladder]\nfee = 25_001", "army.ladder.fee: even the smallest table could win a player 25,001"),
        ("[army.bot]\nfee = 5", "bot"),
        ("[tcg.ladder]\nfee = 5", "tcg.ladder: tcg's ladder has stakes"),
    ],
)
def test_a_mistake_in_a_projects_pots_is_refused_with_its_file_and_key(tmp_path, monkeypatch, text, words):
    (tmp_path / "matchmaking").mkdir()
    (tmp_path / "matchmaking/pots.toml").write_text(text)
    monkeypatch.setenv("RUNEBUS_CONTENT", str(tmp_path))
    with pytest.raises(RunebusError, match=r"matchmaking/pots\.toml: ") as caught:
        Catalogue([LEDGER, matchmaking_service(GAMES)]).check_project(())
    assert words in str(caught.value)
