"""The server's bots on the simulated bus."""

import pytest
from msgspec.structs import replace

from runebus.testing import SimulatedBus
from runebus_contracts.match import CreateMatch
from runebus_contracts.matchmaking import JoinQueue, PlayBot, TicketIssued
from runebus_domain.games.race import GAME as RACE
from runebus_domain.kernel import Context
from runebus_domain.matchmaking import profile_decider
from tests.matchmaking.live import ANN, BOB
from tests.matchmaking.world import World


def test_no_move_of_a_bot_is_lost_to_crashes_rivals_and_rollbacks():
    """The matches have no timer, so only the bots can end them."""
    for seed in range(12):
        bus, match = SimulatedBus(games=[RACE], seed=seed, faults=True), "match.0.a"
        create = CreateMatch("race", (ANN, BOB), {"goal": 150}, bots=("random", "random"))
        assert bus.send(match, create, actor="operator.admin").ok
        assert bus.audit() == []
        assert bus.state(match).finished, bus.trace


@pytest.mark.parametrize("command", [PlayBot("wager"), JoinQueue("wager", "casual")])
def test_a_ticket_from_before_the_game_had_search_is_decided_again_as_it_was(command):
    def bot_in(decision):
        (ticket,) = [event.ticket for event in decision.events if isinstance(event, TicketIssued)]
        return ticket.filler or ticket.terms.bots[0]

    def decide(game, stored=()):
        decider = profile_decider({"wager": game})
        context = Context("profile.0.ann", 0, ANN, 0, sources, stored)
        return decider.decide(decider.initial, command, context)

    sources, game = World().sources, replace(RACE, name="wager")
    old = decide(replace(game, view=lambda state, seat: state))
    assert (bot_in(old), bot_in(decide(game))) == ("random", "search")
    assert bot_in(decide(game, old.events)) == "random"
