"""given/when/then for any aggregate."""

import pytest
from msgspec import Struct

from runebus.extension import Aggregate, AggregateDecider
from runebus.host.deployment import find_deployment
from runebus.testing import given
from runebus_contracts import gacha, ledger
from runebus_domain.kernel import Command, Event, Refusal

ANN = "player.0.ann"


class Fill(Command, frozen=True):
    litres: int


class Filled(Event, frozen=True):
    litres: int


class Spilled(Event, frozen=True):
    pass


class Jug(Struct, frozen=True):
    litres: int = 0


def decide(jug, command, context):
    size = context.sources.content(context.sources.current_content("jugs"), Jug).litres
    return Refusal("full", "it won't fit") if jug.litres + command.litres > size else [Filled(command.litres)]


JUG = AggregateDecider(
    kind="jug",
    initial=Jug(),
    commands=[Fill],
    events=[Filled],
    decide=decide,
    evolve=lambda jug, event: Jug(jug.litres + event.litres),
)
HALF = given(Aggregate(JUG), Filled(2), content={"jugs": Jug(4)})
FITS, TOO_MUCH = HALF.when(Fill(2), actor=ANN), HALF.when(Fill(3), actor=ANN)


def test_one_given_serves_many_whens_and_a_refusal_changes_nothing():
    FITS.then(Filled(2)).then_state(litres=4).when(Fill(1), actor=ANN).then_refused("full")
    TOO_MUCH.then_refused("full").then_state(litres=2).when({"type": "fill", "litres": 1}, actor=ANN).then(
        Filled(1)
    )
    HALF.when({"type": "fill", "litres": "x"}, actor=ANN).then_refused("bad_command")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (lambda: FITS.then(Filled(1)), r"events\[0\].litres is 2, not 1\nexpected:\n    Filled\(litres=1\)"),
        (lambda: FITS.then(), r"events\[0\] wasn't expected: .*\nexpected: no events"),
        (lambda: FITS.then(Filled(2), Spilled()), r'events\[1\] is missing: {"type":"spilled"}'),
        (lambda: FITS.then_refused("full"), r"expected the refusal full, but got:\n    Filled"),
        (lambda: FITS.then_state(litres=3), "state.litres is 4, not 3"),
        (lambda: TOO_MUCH.then(Filled(3)), "the command was refused: full: it won't fit"),
        (lambda: TOO_MUCH.when(Fill(1), actor=ANN), "the command was refused: full"),
        (lambda: TOO_MUCH.then_refused("empty"), "expected the refusal empty, but got full: it won't fit"),
        (HALF.when_time_runs_out, "the jug has no alarm set"),
    ],
)
def test_a_failure_says_what_differs(step, message):
    with pytest.raises(AssertionError, match=message):
        step()


def test_a_mistake_in_the_given_is_named():
    for mistake, cause in [
        (lambda: given(JUG, Spilled()), r"Spilled\(\) is not an event that jug can store"),
        (lambda: given(JUG, stream="mug.0.x"), "mug.0.x is not of the kind jug"),
        (lambda: given(JUG).when(Fill(1), actor=ANN), "no installed service has the content jugs"),
        (lambda: given("jug"), "takes a Game, an Aggregate or a decider, and not a str"),
    ]:
        with pytest.raises(Exception, match=cause):
            mistake()


def test_an_owned_aggregate_is_the_first_players_and_has_the_installed_content():
    aggregates = find_deployment().aggregates
    anns = (
        given(aggregates[ledger.KIND]).when(ledger.ClaimDaily(), actor=ANN).then_refused("too_rich_to_claim")
    )
    anns.when(ledger.ClaimDaily(), actor="player.0.bob").then_refused("forbidden")

    packs = [given(aggregates[gacha.KIND]).when(gacha.TakeStarterPack(), actor=ANN) for _ in range(2)]
    packs[0].then(*packs[1].events)
    assert packs[0].state.cards
