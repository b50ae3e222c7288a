"""The army battle: two armies, raised on one budget, fight it out by themselves. See docs/players/army.md."""

from pathlib import Path
from typing import get_args

from runebus_domain.games.army.console.describe import describe
from runebus_domain.games.army.console.render import render
from runebus_domain.games.army.general import general
from runebus_domain.games.army.militia import militia
from runebus_domain.games.army.model.commands import AnyCommand, Options
from runebus_domain.games.army.model.content import MAX_TURNS, Content, UnitType
from runebus_domain.games.army.model.events import AnyEvent, TurnPlayed
from runebus_domain.games.army.model.state import State, traits
from runebus_domain.games.army.rules.decide import decide, legal_moves, templates, timeout, waiting
from runebus_domain.games.army.rules.evolve import evolve, initial, revert
from runebus_domain.games.army.rules.outcome import result
from runebus_domain.games.army.rules.play_out import carry_on, is_busy
from runebus_domain.games.army.rules.recruiting import guess, redact, setup, view
from runebus_domain.games.army.teaching import TEACHING
from runebus_domain.kernel import EMOTES, ContentFolder, Game, Plugins, UndoPolicy

__all__ = ["GAME"]

GAME: Game[State, Content] = Game(
    name="army",
    state=State,
    commands=get_args(AnyCommand),
    events=get_args(AnyEvent),
    content=ContentFolder(
        Content,
        Path(__file__).parent / "content",
        plugins=(Plugins("runebus.army_units", "units", UnitType),),
    ),
    initial=initial,
    options=Options,
    setup=setup,
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    templates=templates,
    waiting=waiting,
    is_busy=is_busy,
    carry_on=carry_on,
    turn=lambda state: (state.is_recruiting, state.turn),
    timeout=timeout,
    draws=True,
    asides=EMOTES,
    revert=revert,
    undo=UndoPolicy(reversible=(TurnPlayed,), shared=True, depth=MAX_TURNS),
    view=view,
    redact=redact,
    guess=guess,
    render=render,
    describe=describe,
    slots=("nameplate",),
    web=Path(__file__).parent / "web",
    teaching=TEACHING,
    bots={"general": general, "militia": militia},
    traits=traits,
)
