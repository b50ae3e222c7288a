"""The scenarios' game: any seat may write or erase a note at any time, and it never ends."""

from msgspec import Struct

from runebus_domain.kernel import Command, Event, Game, Refusal, show_event, show_state


class State(Struct, frozen=True):
    notes: dict[str, str]
    order: tuple[str, ...] = ()


class Write(Command, frozen=True):
    key: str
    text: str = ""


class Erase(Command, frozen=True):
    key: str


class Shout(Command, frozen=True):
    length: int


class Written(Event, frozen=True):
    key: str
    text: str


class Erased(Event, frozen=True):
    key: str


class Shouted(Event, frozen=True):
    text: str


def decide(state, command, turn):
    match command:
        case Write(key, text):
            return [Written(key, text)]
        case Shout(length):
            return [Shouted("o" * length)]
    return (
        [Erased(command.key)] if command.key in state.notes else Refusal("no_note", "there is no such note")
    )


def evolve(state, event):
    if isinstance(event, Shouted):
        return state
    notes = {key: text for key, text in state.notes.items() if key != event.key}
    if isinstance(event, Written):
        notes = state.notes | {event.key: event.text}
    return State(notes=notes, order=tuple(sorted(notes)))


GAME = Game(
    name="notes",
    state=State,
    commands=(Write, Erase, Shout),
    events=(Written, Erased, Shouted),
    # A long note makes a patch shorter than the notes.
    initial=lambda seats: State({"heading": "Notes " * 60}),
    decide=decide,
    evolve=evolve,
    result=lambda state: None,
    legal_moves=lambda state, seat, content: [Shout(1), *map(Erase, state.order)],
    view=show_state,
    redact=show_event,
)
