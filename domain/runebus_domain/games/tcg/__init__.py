"""The Elden Ring TCG, an unofficial fan game: a duel of secret plans for runes. See docs/players/tcg.md."""

from pathlib import Path
from typing import get_args

from runebus_domain.games.tcg.catalogue.assemble import assemble
from runebus_domain.games.tcg.catalogue.hooks import COLLECTION, STAKES
from runebus_domain.games.tcg.console.describe import describe, describe_staked
from runebus_domain.games.tcg.console.render import render
from runebus_domain.games.tcg.duellist import duellist
from runebus_domain.games.tcg.model.commands import AnyCommand, Plan
from runebus_domain.games.tcg.model.content import Content, Options
from runebus_domain.games.tcg.model.events import AnyEvent, Reversible
from runebus_domain.games.tcg.model.state import State
from runebus_domain.games.tcg.model.view import redact, view
from runebus_domain.games.tcg.rules.decide import decide, legal_moves, resign, templates, traits
from runebus_domain.games.tcg.rules.evolve import evolve, initial, revert
from runebus_domain.games.tcg.rules.rounds import result, setup
from runebus_domain.games.tcg.squire import squire
from runebus_domain.games.tcg.teaching.cautions import cautions
from runebus_domain.games.tcg.teaching.words import advice, ending
from runebus_domain.kernel import EMOTES, ContentFolder, Game, Teaching, UndoPolicy

__all__ = ["GAME"]

GAME: Game[State, Content] = Game(
    name="tcg",
    state=State,
    commands=get_args(AnyCommand),
    events=get_args(AnyEvent),
    content=ContentFolder(Content, Path(__file__).parent / "content", assemble),
    initial=initial,
    options=Options,
    setup=setup,
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    templates=templates,
    waiting=lambda state: (state.active,),
    resign=resign,
    turn=lambda state: (state.round, state.active),
    timeout=lambda state, seat, content: Plan(),
    draws=True,
    asides=EMOTES,
    revert=revert,
    undo=UndoPolicy(reversible=get_args(Reversible)),
    view=view,
    redact=redact,
    render=render,
    describe=describe,
    slots=("nameplate", "playmat"),
    web=Path(__file__).parent / "web",
    bots={"duellist": duellist, "squire": squire},
    teaching=Teaching(
        cautions=cautions,
        ending=ending,
        advice=advice,
        describe_staked=describe_staked,
        refusals_keep_secrets=True,
        beginner_bot="squire",
        bot_names={"duellist": "Veteran bot"},
    ),
    traits=traits,
    collection=COLLECTION,
    stakes=STAKES,
)
