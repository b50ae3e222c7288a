"""ElementarClash: two to four elemental factions fight on a 10 by 10 board. See docs/players/elementar.md."""

from pathlib import Path
from typing import get_args

from runebus_domain.games.elementar.console.describe import describe
from runebus_domain.games.elementar.console.render import render
from runebus_domain.games.elementar.model.commands import AnyCommand, EndTurn
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.definitions import MAX_SEATS
from runebus_domain.games.elementar.model.events import AnyEvent, Reversible
from runebus_domain.games.elementar.model.options import Options, seats_for
from runebus_domain.games.elementar.model.state import State, traits
from runebus_domain.games.elementar.novice import novice
from runebus_domain.games.elementar.rules.attacks import preview
from runebus_domain.games.elementar.rules.damage import damage_breakdown
from runebus_domain.games.elementar.rules.decide import decide, legal_moves, resign, waiting
from runebus_domain.games.elementar.rules.estimate import estimate
from runebus_domain.games.elementar.rules.evolve import evolve, initial, revert
from runebus_domain.games.elementar.rules.outcome import result
from runebus_domain.games.elementar.rules.setup import setup
from runebus_domain.games.elementar.tactician import tactician
from runebus_domain.games.elementar.teaching import TEACHING
from runebus_domain.kernel import EMOTES, Aside, ContentFolder, Game, UndoPolicy, show_event, show_state

__all__ = ["GAME", "damage_breakdown"]

GAME: Game[State, Content] = Game(
    name="elementar",
    max_seats=MAX_SEATS,
    state=State,
    commands=get_args(AnyCommand),
    events=get_args(AnyEvent),
    content=ContentFolder(Content, Path(__file__).parent / "content"),
    initial=initial,
    options=Options,
    seats_for=seats_for,
    setup=setup,
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    waiting=waiting,
    resign=resign,
    turn=lambda state: state.turn,
    timeout=lambda state, seat, content: EndTurn(),
    draws=True,
    is_out=State.is_out,
    asides={**EMOTES, "point": Aside("Look at", lambda view, seat: sorted(view.living()))},
    revert=revert,
    # Deep enough for a whole turn of the largest army: 99 units, with two actions each.
    undo=UndoPolicy(reversible=get_args(Reversible), depth=200),
    # The dice are the only secret, and the kernel keeps their seed.
    view=show_state,
    redact=show_event,
    render=render,
    describe=describe,
    slots=("nameplate",),
    web=Path(__file__).parent / "web",
    preview=preview,
    estimate=estimate,
    teaching=TEACHING,
    bots={"tactician": tactician, "novice": novice},
    traits=traits,
)
