"""Battles from ASCII pictures, and content with a few values changed."""

import copy

from runebus.host.content.data import read_data
from runebus.testing import Table
from runebus_contracts.messages import type_name
from runebus_domain.games.elementar import GAME
from runebus_domain.kernel import Refusal

FILES = {path.name: read_data(path) for path in sorted(GAME.content.path.glob("*.toml"))}
CONTENT = GAME.content.build(FILES)
FACTIONS = ("fire", "water", "earth", "air")


def content_with(changes):
    """The bundled content, with values replaced by path: `{"units.phoenix.hp": 5}`."""
    files = {name.removesuffix(".toml"): copy.deepcopy(data) for name, data in FILES.items()}
    for path, value in changes.items():
        *parents, last = path.split(".")
        table = files
        for key in parents:
            table = table[key]
        table[last] = value
    return GAME.content.build({f"{name}.toml": data for name, data in files.items()})


def always(event):
    """Changes that make one dynamic event strike the whole board after every turn, with no modifiers."""
    return {"dynamic_events": {event: FILES["dynamic_events.toml"][event] | {"height": 10}}, "modifiers": {}}


class Battle(Table):
    """The picture is the board's top left corner; the rest is desert, as is `.`.

    A capital is terrain, and a small letter is a unit: `a` on desert, `a/L` on lava. Keywords give the
    units' types, and their order gives the seats. `changes` are as for `content_with`.
    """

    def __init__(self, picture, *, changes=None, options=None, seed=0, **types):
        content = content_with(changes) if changes else CONTENT
        rows = [["D"] * 10 for _ in range(10)]
        places = {}
        for y, line in enumerate(picture.strip().splitlines()):
            for x, token in enumerate(line.split()):
                if token[0].islower():
                    places[token[0]] = [x, y]
                if token[-1].isupper():
                    rows[y][x] = token[-1]
        setup = {
            "factions": list(dict.fromkeys(content.units[name].faction for name in types.values())),
            "board": ["".join(row) for row in rows],
            "units": [{"id": unit, "type": name, "at": places[unit]} for unit, name in types.items()],
            "random_events": bool({"dynamic_events", "modifiers"} & set(changes or ())),
        }
        super().__init__(GAME, setup | (options or {}), seed=seed, content=content)

    def send(self, name, seat=None, **fields):
        """The events, or the refusal's code. The active seat sends, unless another is given."""
        outcome = self.play(self.state.active_seat if seat is None else seat, {"type": name, **fields})
        return outcome.code if isinstance(outcome, Refusal) else outcome.events

    def move(self, unit, x, y, seat=None):
        return self.send("move", seat, unit=unit, to=[x, y])

    def attack(self, unit, target, seat=None):
        return self.send("attack", seat, unit=unit, target=target)

    def end_turns(self, count=1):
        """The last turn's events."""
        for _ in range(count):
            events = self.send("end_turn")
            assert not isinstance(events, str), events
        return events

    def hp(self, unit):
        return self.state.units[unit].hp

    def reach(self, unit):
        moves = self.legal_moves(self.state.active_seat)
        return {move.to for move in moves if type_name(move) == "move" and move.unit == unit}


def names(events):
    return [type_name(event) for event in events]


def only(name, events):
    return [event for event in events if type_name(event) == name]


def steps(events):
    """The stages of an attack that changed its damage."""
    return {step.name: step.amount for step in events[0].steps if step.amount}
