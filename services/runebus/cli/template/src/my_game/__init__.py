"""The whole game as one value. The entry point in pyproject.toml names it."""

from pathlib import Path

from runebus_domain.kernel import (
    BotTurn,
    Command,
    ContentFolder,
    Game,
    MatchFinished,
    Teaching,
    show_event,
    show_state,
)

from .rules import Bank, Banked, Busted, Content, Roll, Rolled, State, decide, evolve, legal_moves, result

HERE = Path(__file__).parent


def careful(turn: BotTurn[Content]) -> Command:
    """A bot. It banks a pot of 15, or one that wins."""
    state: State = turn.view
    needed = turn.content.terms.goal - state.scores[turn.seat]
    return Bank() if state.pot >= min(15, needed) else Roll()


def describe(event: Rolled | Busted | Banked) -> str:
    """The pages put the player's name in the place of "Seat 0"."""
    who = f"Seat {event.seat}"
    if isinstance(event, Banked):
        return f"{who} banks {event.points}."
    return f"{who} rolls a {event.face}{', and loses the pot' if isinstance(event, Busted) else ''}."


def ending(state: State, finished: MatchFinished, content: Content) -> str:
    """Why the match ended, for the page of its result."""
    return f"Seat {state.winner} was the first to bank {content.terms.goal} points."


def render(state: State, content: Content) -> str:
    """For the terminal."""
    return f"Scores: {', '.join(map(str, state.scores))} of {content.terms.goal}. Pot: {state.pot}."


GAME: Game[State, Content] = Game(
    name="my-game",
    rules=1,
    max_seats=4,
    state=State,
    commands=(Roll, Bank),
    events=(Rolled, Busted, Banked),
    content=ContentFolder(Content, HERE / "content"),
    initial=lambda seats: State((0,) * seats),
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    # This game has no secrets. One with hidden hands gives each seat less.
    view=show_state,
    redact=show_event,
    render=render,
    describe=describe,
    web=HERE / "web",
    teaching=Teaching(ending=ending),
    bots={"careful": careful},
)
