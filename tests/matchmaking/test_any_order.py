"""Players join, cancel, spend and finish while services stall and repeat themselves, in any order."""

import random
from collections import Counter
from itertools import combinations

import pytest

from runebus_contracts import ledger
from runebus_contracts import matchmaking as m
from runebus_contracts.match import AbortMatch, MatchCreated
from runebus_contracts.matchmaking_pairing import PairingFailed, PairingStarted, VoidMatch, pairing_of
from runebus_contracts.players import stream_of
from tests.ledger.wallets import OPERATOR
from tests.matchmaking.wager import Declare
from tests.matchmaking.world import World

PLAYERS = [f"player.0.p{number}" for number in range(6)]


def act(world, chance):
    player = chance.choice(PLAYERS)
    profile, bid = stream_of(player, "profile"), chance.randrange(500, 6_000)
    match = chance.choice(world.matches()[-4:] or ["match.0.mm-none"])
    codes = [own.code for each in PLAYERS if (own := world.profile(each).invitation)]
    join = m.JoinQueue("wager", "ladder", chance.choice([2, 2, 2, 3]), bid=bid, max_stake=bid + 300)
    options = [
        (12, profile, join, player),
        (1, profile, m.JoinQueue("wager"), player),
        (1, profile, m.Invite("wager", wait=chance.random() < 0.5), player),
        (0.3, profile, m.WithdrawInvitation(), player),
        (0.3, profile, m.DeclineRematch(), player),
        (2, profile, m.AcceptInvitation(chance.choice(codes or ["a" * 10])), player),
        (1, profile, m.Rematch(), player),
        (5, profile, m.CancelTicket(away=chance.random() < 0.5), player),
        (1, stream_of(player, "wallet"), ledger.Debit(bid, "shop", "pull", "test"), OPERATOR),
        (1, stream_of(player, "wallet"), ledger.GrantRunes(bid, "test"), OPERATOR),
        (6, match, Declare(chance.choice([0, 1, None]), loot=bid), player),
        (0.3, match, AbortMatch("test"), OPERATOR),
        (0.5, pairing_of(match), VoidMatch("test"), OPERATOR),
    ]
    world.post(*chance.choices(options, [each[0] for each in options])[0][1:])


def storm(seed):
    world, chance = World(), random.Random(seed)
    for player in PLAYERS:
        world.send(stream_of(player, "profile"), m.ConfirmAccount())
    for _ in range(6_000):
        roll, kind = chance.random(), chance.choice(list(world.deciders))
        if roll < 0.08:
            act(world, chance)
        elif roll < 0.085:
            world.down = {kind} if chance.random() < 0.5 else set()
        elif roll < 0.095:
            # A reactor dies before it has stored its cursor, or a rival one is behind.
            world.cursors[kind] = max(world.cursors[kind] - chance.randrange(8), 0)
        elif roll < 0.096:
            world.seen = {sender for sender in world.seen if not sender[0].startswith("queue.")}
        elif roll < 0.13:
            world.at += chance.choice([300] * 12 + [5_000, 31_000])
            world.ring()
        elif steps := world.steps():
            step, kind = chance.choice(steps)
            step(kind)
    world.down = set()
    world.wait(3_600)
    return world


@pytest.mark.long
@pytest.mark.parametrize("seed", range(25))
def test_each_entry_gives_one_match_or_none_and_each_match_pays_once(seed):
    world = storm(seed)
    created, seated = world.events("match", MatchCreated), world.events("profile", m.TicketMatched)
    assert created
    assert world.events("pairing", PairingFailed)

    assert world.differences() == []
    assert Counter(each.match for each in seated) == {
        f"match{c.pairing[7:]}": len(c.seats) - sum(map(bool, c.bots)) for c in created
    }
    entries = Counter()
    for match in created:
        (started,) = world.events(match.pairing, PairingStarted)
        entries.update((ticket.player, ticket.entry) for ticket in started.tickets)
        assert all(world.state(match.pairing).stake <= ticket.max_stake for ticket in started.tickets)
    assert set(entries.values()) == {1}
    meetings = Counter(pair for each in created if each.rated for pair in combinations(sorted(each.seats), 2))
    assert max(meetings.values(), default=0) <= 3
    for player in PLAYERS:
        profile, wallet = world.profile(player), world.wallet(player)
        assert (profile.open, profile.playing, wallet.holds, wallet.loot <= 10_000) == (None, {}, {}, True)
    for stream, state in world.states.items():
        decider = world.deciders[stream.partition(".")[0]]
        assert decider.read_snapshot(decider.write_snapshot(state)) == state
        assert not stream.startswith("queue.") or len(state.waiting.tickets) < int(stream[-1])
