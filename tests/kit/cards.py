"""A correct game with every trap for a leak check: dealt hands, a secret draw beside a roll that is shown and
not kept, a move that is part open and part secret, a template, a long move and a deliberate peek."""

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Command, Event, Game, Option, Refusal, Result, Template, UndoPolicy

LAST_TURN = 8


class State(Struct, frozen=True):
    deck: tuple[int, ...] = ()
    hands: tuple[tuple[int, ...], ...] = ((), ())
    plans: tuple[tuple[int, ...], ...] = ((), ())
    turn: int = 0
    marks: int = 0
    fuse: int = 0


class Draw(Command, frozen=True):
    pass


class Peek(Command, frozen=True):
    pass


class Mark(Command, frozen=True):
    pass


class Plan(Command, frozen=True):
    taunt: int
    cards: tuple[int, ...] = ()


class Shuffled(Event, frozen=True):
    deck: tuple[int, ...]


class Drew(Event, frozen=True):
    seat: int
    card: int


class Shouted(Event, frozen=True):
    number: int


class Peeked(Event, frozen=True):
    seat: int
    card: int


class Planned(Event, frozen=True):
    seat: int
    cards: tuple[int, ...]


class Marked(Event, frozen=True):
    pass


class Burned(Event, frozen=True):
    fuse: int


def put(pair, seat, value):
    return (value, pair[1]) if seat == 0 else (pair[0], value)


def decide(state, command, turn):
    seat = turn.seat
    if seat != state.turn % 2:
        return Refusal("not_your_turn", "wait")
    match command:
        case Draw():
            return [Shouted(turn.dice.below(6, "shout", state.turn)), Drew(seat, state.deck[0]), Burned(2)]
        case Peek():
            return [Peeked(seat, state.deck[0])]
        case Mark():
            return [Marked()]
    if not set(command.cards) <= set(state.hands[seat]):
        return Refusal("not_in_hand", "plan with your own cards")
    return [Shouted(command.taunt), Planned(seat, command.cards)]


def evolve(state, event):
    match event:
        case Shuffled(deck):
            return replace(state, deck=deck)
        case Drew(seat, card):
            hands = put(state.hands, seat, (*state.hands[seat], card))
            return replace(state, deck=state.deck[1:], hands=hands, turn=state.turn + 1)
        case Planned(seat, cards):
            return replace(state, plans=put(state.plans, seat, cards), turn=state.turn + 1)
        case Marked():
            return replace(state, marks=state.marks + 1)
        case Burned(fuse):
            return replace(state, fuse=fuse)
    return state


def templates(state, seat, content):
    options = tuple(Option(card, str(card), group=str(card)) for card in state.hands[seat])
    taunts = (0, 1) if seat == state.turn % 2 else ()
    return [Template(command=Plan(taunt), field="cards", options=options, most=2) for taunt in taunts]


def view(state, seat):
    hands = tuple(hand if each == seat else (0,) * len(hand) for each, hand in enumerate(state.hands))
    plans = tuple(plan if each == seat else () for each, plan in enumerate(state.plans))
    return replace(state, deck=(0,) * len(state.deck), hands=hands, plans=plans)


def redact(event, seat):
    match event:
        case Shuffled():
            return None
        case Drew() | Peeked() if event.seat != seat:
            return replace(event, card=0)
        case Planned() if event.seat != seat:
            return replace(event, cards=())
    return event


GAME = Game(
    name="cards",
    state=State,
    commands=(Draw, Peek, Mark, Plan),
    events=(Shuffled, Drew, Shouted, Peeked, Planned, Marked, Burned),
    initial=lambda seats: State(),
    setup=lambda options, opening: [Shuffled(opening.dice.shuffled(range(1, 11), "deck"))],
    decide=decide,
    evolve=evolve,
    result=lambda state: Result((1, 1), "over") if state.turn == LAST_TURN else None,
    legal_moves=lambda state, seat, content: [Draw(), Peek(), Mark()] if seat == state.turn % 2 else [],
    templates=templates,
    is_busy=lambda state: state.fuse > 0,
    carry_on=lambda state, content, dice: [Burned(state.fuse - 1)],
    timeout=lambda state, seat, content: Draw(),
    revert=lambda state, event: replace(state, marks=state.marks - isinstance(event, Marked)),
    undo=UndoPolicy(reversible=(Marked,)),
    view=view,
    redact=redact,
)
