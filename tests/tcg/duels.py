"""Positions set up by card name, and played through the rules with dice that a test controls."""

from functools import reduce

from msgspec.structs import replace

from runebus.host.content.loading import load_content
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import commands
from runebus_domain.games.tcg.model.cards import GEAR
from runebus_domain.games.tcg.model.fighter import stats_of
from runebus_domain.games.tcg.model.state import Side, State, Support, Unit, Worn
from runebus_domain.kernel import Refusal, Turn

CONTENT = load_content(GAME.content)
CARDS = {card.name: card for card in CONTENT.cards.values()}
ID = {name: card.id for name, card in CARDS.items()}
FILLER = "Leather Gloves"


class Loaded:
    """Every move succeeds and every effect of chance fails, unless `lucky` says otherwise for its label."""

    def __init__(self):
        self.lucky = lambda label: label[0] == "move"
        self.rolled = []

    def chance(self, percent, *label):
        self.rolled.append((percent, label))
        return self.lucky(label)


def unit(name, *gear, **changes):
    card = CARDS[name] if isinstance(name, str) else name
    cards = [CARDS[each] if isinstance(each, str) else each for each in gear]
    worn = sorted((Worn(GEAR[each.category], each) for each in cards), key=lambda each: each.place)
    return replace(Unit(card, card.hp, card.fp, card.stamina, 0, tuple(worn)), **changes)


def side(field=None, hand=(), deck=(FILLER,) * 30, erdtree=(), support=None, **changes):
    units = {slot: unit(each) if isinstance(each, str) else each for slot, each in (field or {}).items()}
    return Side(
        cards=CONTENT.cards,
        deck=tuple(ID[name] for name in deck),
        hand=tuple(sorted(ID[name] for name in hand)),
        erdtree=tuple(sorted(ID[name] for name in erdtree)),
        field=tuple(units.get(slot) for slot in range(5)),
        support=support and Support(CARDS[support]),
        **changes,
    )


class Duel:
    """Seat 0 leads and is to play. A side is a `side(...)`, or just its field."""

    def __init__(self, ours=None, theirs=None, *, round=2, stake=2000):
        sides = [each if isinstance(each, Side) else side(each) for each in (ours, theirs)]
        sides = tuple(replace(each, life=each.life or stake) for each in sides)
        self.state = State(sides, stake, round, summons=1)
        self.dice = Loaded()

    def send(self, command, seat=None):
        """The events, or the refusal's code."""
        turn = Turn(self.state.active if seat is None else seat, CONTENT, self.dice)
        outcome = GAME.decide(self.state, command, turn)
        if isinstance(outcome, Refusal):
            return outcome.code
        self.state = reduce(GAME.evolve, outcome, self.state)
        return outcome

    def summon(self, name, slot, *tributes):
        return self.send(commands.Summon(ID[name], slot, tributes))

    def equip(self, name, slot):
        return self.send(commands.Equip(ID[name], slot))

    def play(self, name, pick=None):
        return self.send(commands.PlayCard(ID[name], ID.get(pick)))

    def plan(self, orders=""):
        return self.send(commands.Plan(tuple(orders.split())))

    def round(self, ours="", theirs=""):
        """Both seats plan, whichever leads, and the showdown's events come back."""
        for _ in range(2):
            outcome = self.plan((ours, theirs)[self.state.active])
            assert not isinstance(outcome, str), outcome
        return outcome

    def turn_to(self, seat):
        if self.state.active != seat:
            self.plan()

    def unit(self, seat, slot):
        return self.state.sides[seat].field[slot]

    def stats(self, seat, slot):
        return stats_of(self.unit(seat, slot), self.state.sides[seat])

    def wounds(self, seat):
        return {
            slot: each.card.hp - each.hp
            for slot, each in self.state.sides[seat].units()
            if each.hp < each.card.hp
        }

    def pile(self, seat, name):
        cards = getattr(self.state.sides[seat], name)
        return sorted(CONTENT.cards[card].name for card in cards if card != ID[FILLER])

    @property
    def lives(self):
        return tuple(each.life for each in self.state.sides)

    @property
    def result(self):
        return GAME.result(self.state)


def of(kind, happened):
    return [event for event in happened if isinstance(event, kind)]


def deck_of(*names, **first):
    """A legal deck: one of each name, the first with `first`'s fields, and plain gear to make it up."""
    plain = ("Club", "Scimitar", "Longsword", "Buckler", "Leather Trousers", "Arrow", FILLER)
    entries = [{"card": ID[name]} for name in names] + [
        {"card": ID[name], "copies": 3} for name in plain if name not in names
    ]
    return [entries[0] | first, *entries[1:]]
