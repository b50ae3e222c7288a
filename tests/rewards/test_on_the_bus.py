"""Real matches, through matchmaking, the inventory and the ledger, and the audit of them."""

import msgspec
import pytest
from msgspec.structs import replace

from runebus.extension import GAMES
from runebus.features.matchmaking.service import SERVICE as MATCHMAKING
from runebus.features.rewards.service import SERVICE
from runebus.host.content.loading import load_content
from runebus.host.deployment import find_deployment
from runebus.testing import SimulatedBus
from runebus_contracts import inventory, match, matchmaking
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts import rewards as m
from runebus_contracts.bundles import Bundle
from runebus_contracts.matchmaking_starts import StartMatch, pairing_for
from runebus_contracts.messages import type_name
from runebus_domain.games.race import Add
from runebus_domain.kernel import Change
from runebus_domain.rewards import RewardsGiven
from runebus_domain.rewards.gifts import delivery

ANN, BOB, ADA = "player.0.ann", "player.0.bob", "operator.ada"
OURS = "rewards.0.ann"
DAY = 86_400


def new_bus(**options):
    bus = SimulatedBus(SERVICE, MATCHMAKING, **options)
    # A Monday morning, so that no test runs into the next day or week.
    bus.advance((4 * DAY + 3_600 - bus.now // 1000) % (7 * DAY))
    return bus


def race(bus, moves, goal=100, **options):
    """Ann and Bob take turns to add 1, so Ann wins a race to an odd goal."""
    start = StartMatch("race", (ANN, BOB), setup={"goal": goal}, turn_seconds=3_000, **options)
    pairing = pairing_for(start, ADA, str(bus.now))
    assert bus.send(pairing, start, actor=ADA).ok
    bus.run_until_quiet()
    for number in range(moves):
        assert bus.send(pairings.match_of(pairing), Add(1), actor=(ANN, BOB)[number % 2]).ok
    bus.run_until_quiet()
    return pairings.match_of(pairing)


def counted(bus):
    bus.run_until_quiet()
    return [len(bus.state(each).matches) for each in (OURS, "rewards.0.bob")]


def gains(bus, wallet="wallet.0.ann"):
    bus.run_until_quiet()
    entries = (event for record in bus.records(wallet) for event in record.events if "purpose" in event)
    signs = {"runes_credited": 1, "runes_debited": -1}
    return sorted(
        (e["purpose"], signs[e["type"]] * e["amount"])
        for e in entries
        if e["purpose"] != "start" and e["type"] in signs
    )


def a_full_day(bus):
    """Every sort of reward, and a void."""
    bus.send(OURS, m.ClaimStreak(), actor=ANN)
    matches = [race(bus, 3, goal=3) for _ in range(3)]
    assert bus.send(pairings.pairing_of(matches[0]), pairings.VoidMatch("cheating"), actor=ADA).ok
    bus.send(m.gift_stream("sorry"), m.CreateGift(Bundle({"runes": 7}), "Sorry"), actor=ADA)
    for _ in range(2):
        send = delivery("sorry", bus.state(m.gift_stream("sorry")).created, ANN)
        bus.send(send.stream, send.command, actor=send.actor, id=send.id)
    bus.run_until_quiet()
    return bus


@pytest.mark.parametrize("seed", range(3))
def test_each_reward_reaches_the_wallet_once_whatever_goes_wrong(seed):
    bus = a_full_day(new_bus(seed=seed, faults=True))
    assert gains(bus) == [
        ("achievement", 1_000),
        ("gift", 7),
        ("quest", 750),
        ("quest", 2_000),
        ("quest_voided", -2_000),
        ("streak", 500),
    ]
    assert gains(bus, "wallet.0.bob") == [("quest", 2_000), ("quest_voided", -2_000)]
    assert bus.audit() == []


def test_a_match_against_a_bot_counts():
    bus = new_bus()
    assert bus.send("profile.0.ann", matchmaking.PlayBot("race", "random", setup={"goal": 18}), actor=ANN).ok
    bus.run_until_quiet()
    (stream,) = bus.state("profile.0.ann").playing
    while bus.state(stream).finished is None:
        bus.send(stream, Add(9), actor=ANN)
        bus.advance(5)
    assert list(bus.state(OURS).matches) == [stream]
    assert bus.streams("rewards") == [OURS]


@pytest.mark.parametrize(("moves", "counts"), [(0, [0, 0]), (8, [0, 0]), (9, [1, 0]), (10, [1, 1])])
def test_a_resigned_match_counts_only_for_those_who_made_five_moves(moves, counts):
    bus = new_bus()
    assert bus.send(race(bus, moves), match.Resign(), actor=BOB).ok
    assert counted(bus) == counts


def test_a_match_that_ends_by_its_rules_counts_for_those_who_moved_at_all():
    race(bus := new_bus(), 1, goal=1)
    assert counted(bus) == [1, 0]


def test_undone_moves_do_not_add_up_to_five():
    bus = new_bus()
    assert bus.send("profile.0.ann", matchmaking.PlayBot("elementar", "random"), actor=ANN).ok
    bus.advance(60)
    (stream,) = bus.state("profile.0.ann").playing
    state = bus.state(stream)
    content = load_content((game := GAMES["elementar"]).content)
    legal = game.legal_moves(state.state, state.created.seats.index(ANN), content)
    move = next(each for each in legal if type_name(each) == "move")
    for command in (*[move, match.Undo()] * 6, match.Resign()):
        assert bus.send(stream, command, actor=ANN).ok
    assert counted(bus) == [0, 0]


def test_an_aborted_match_no_contest_a_fork_and_a_match_made_by_hand_count_for_nothing():
    bus = new_bus()
    assert bus.send(aborted := race(bus, 12, goal=13), match.AbortMatch("a test"), actor=ADA).ok
    assert bus.send("match.0.fork", match.ForkMatch(aborted, 13), actor=ADA).ok
    assert bus.send("match.0.own", match.CreateMatch("race", (ANN, BOB), {"goal": 1}), actor=ADA).ok
    for stream in ("match.0.fork", "match.0.own"):
        assert bus.send(stream, Add(1), actor=ANN).events[-1]["type"] == "match_finished"
    left = bus.send(race(bus, 12, min_turns=50), match.Resign(), actor=BOB)
    assert left.events[-1]["reason"] == "no_contest"
    assert counted(bus) == [0, 0]


def test_a_match_counts_for_the_day_of_its_last_move():
    bus = new_bus()
    bus.advance(DAY - 3_600 - 600)
    stream, began = race(bus, 2, goal=3), bus.now // 1000 // DAY
    bus.advance(1_200)
    bus.send(stream, Add(1), actor=ANN)
    assert counted(bus) == [1, 1]
    assert set(bus.state(OURS).progress) == {f"daily:{began + 1}", f"weekly:{began}"}


def test_no_move_is_read_for_quests():
    assert match.KIND not in {each.kind for each in (*SERVICE.reactors, *SERVICE.watches)}


@pytest.mark.parametrize("seed", range(4))
def test_the_scenes_leave_nothing_owed(seed):
    assert SimulatedBus(SERVICE, seed=seed, faults=True).play_scenes() == []


@pytest.fixture(scope="module")
def history():
    """A full day's events, each with its stream and its time."""
    bus = a_full_day(new_bus())
    types = {
        type_name(each): each for module in (m, inventory, matchmaking, pairings) for each in module.EVENTS
    }
    types["gift_created"] = m.GiftCreated
    return [
        (stream, record, msgspec.convert(event, types[event["type"]]))
        for kind in RewardsGiven.kinds
        for stream in bus.streams(kind)
        for record in bus.records(stream)
        for event in record.events
    ]


def differences(history, sort=(), change=None, settled_before=2**60, check=None):
    check = check or RewardsGiven()
    for stream, record, event in history:
        for each in change(event) if isinstance(event, sort) else [event]:
            check.see(stream, Change(record.version, record.actor, record.at, (each,)))
    return [fault for _, fault in check.differences(settled_before)]


def lost(event):
    return []


def doubled(event):
    return [event, event]


def richer(event):
    return [replace(event, bundle=Bundle({"runes": 99_999}))]


@pytest.mark.parametrize(
    ("sort", "change", "told"),
    [
        (inventory.BundleGiven, lost, "was earned, and not given"),
        (inventory.BundleGiven, richer, "was given with another bundle than was earned"),
        (inventory.BundleGiven, lambda e: [e, replace(e, cause="rewards:x")], "was given, and not earned"),
        (inventory.BundleTakenBack, lost, "was revoked, and not taken back"),
        (m.RewardRevoked, lost, "was taken back, and not revoked"),
        (m.RewardEarned, doubled, "the streak 1 is rewarded a second time"),
        (
            m.RewardEarned,
            lambda e: [e, replace(e, cause=e.cause + "0")],
            "the quest win is rewarded a second",
        ),
        (m.RewardEarned, lambda e: [] if e.source == "achievement" else [e], "achieved, and not rewarded"),
        (matchmaking.AchievementEarned, lost, "first_win was rewarded, and not achieved"),
        (m.GiftCreated, richer, "the gift sorry isn't what an operator gave"),
        (m.MatchCounted, doubled, "is counted a second time"),
        (m.MatchDiscounted, lost, "is void, and still counts"),
        (pairings.ResultsOrdered, lost, "gave the player no result that may"),
    ],
)
def test_the_audit_catches_a_planted_fault(history, sort, change, told):
    assert any(told in each for each in differences(history, sort, change))


def test_the_audit_passes_a_sound_history_and_rewards_that_are_on_their_way(history):
    assert differences(history) == []
    assert differences(history, inventory.BundleGiven, lost, settled_before=0) == []


def test_the_audit_passes_quests_and_achievements_after_matchmaking_is_left_out(history):
    (check,) = find_deployment(["matchmaking", "social", "tournaments"]).services["rewards"].checks
    read = [each for each in history if not each[0].startswith((matchmaking.KIND, pairings.KIND))]
    assert differences(read, check=check()) == []
    assert differences(read, inventory.BundleGiven, lost, check=check())
