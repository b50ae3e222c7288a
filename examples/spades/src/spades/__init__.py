"""Partnership Spades. It has no bot of its own: with `guess`, Runebus's `search` plays it."""

from pathlib import Path
from typing import get_args

from runebus_domain.kernel import EMOTES, ContentFolder, Game
from spades import hidden, rules, words
from spades.estimate import estimate
from spades.messages import AnyEvent, Bid, PlayCard
from spades.state import TEAMS, State, evolve, result
from spades.teaching import TEACHING
from spades.terms import Content, Options

HERE = Path(__file__).parent

GAME: Game[State, Content] = Game(
    name="spades",
    min_seats=4,
    max_seats=4,
    teams=lambda seats: TEAMS,
    stand_in="search",
    state=State,
    commands=(Bid, PlayCard),
    events=get_args(AnyEvent),
    content=ContentFolder(Content, HERE / "content"),
    options=Options,
    initial=lambda seats: State(),
    setup=rules.setup,
    decide=rules.decide,
    evolve=evolve,
    result=result,
    legal_moves=rules.legal_moves,
    waiting=lambda state: (state.to_move,),
    # Whoever takes a trick with its last card moves twice running, and gets a new turn's time.
    turn=lambda state: (state.number, len(state.tricks), state.is_bidding, state.to_move),
    timeout=rules.timeout,
    asides=EMOTES,
    view=hidden.view,
    redact=hidden.redact,
    guess=hidden.guess,
    estimate=estimate,
    render=words.render,
    describe=words.describe,
    teaching=TEACHING,
    slots=("card_back", "nameplate"),
    web=HERE / "web",
)
