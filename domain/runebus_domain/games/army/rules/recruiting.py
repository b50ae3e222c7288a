"""The setup, and how an army is raised and kept secret."""

from collections.abc import Sequence

from runebus_domain.games.army.model.commands import Illegal, Options, Recruit
from runebus_domain.games.army.model.content import MAX_BUDGET, MAX_UNITS, Content, UnitType
from runebus_domain.games.army.model.events import ArmiesRevealed, ArmyRecruited, TermsSet
from runebus_domain.games.army.model.state import SEATS, Army, State, Terms, Unit, View, unit_id
from runebus_domain.kernel import Code, Dice, Event, Opening, Option, Refusal, Template, Turn


def setup(options: Options, opening: Opening[Content]) -> list[Event] | Refusal:
    rules, cheapest = opening.content.rules, opening.content.cheapest
    budget = rules.default_budget if options.budget is None else options.budget
    if not cheapest <= budget <= MAX_BUDGET:
        return Refusal(Illegal.BAD_BUDGET, f"the budget is {cheapest:,} to {MAX_BUDGET:,}, not {budget:,}")
    limits = (rules.quiet_limit, rules.turn_limit)
    return [TermsSet(Terms(options.formation, budget, options.archer_range, options.stack_ups, *limits))]


def army_template(budget: int, content: Content) -> Template:
    options = tuple(Option(kind, _label(kind, each), each.cost) for kind, each in content.units.items())
    return Template(
        command=Recruit(), field="units", options=options, fewest=1, most=MAX_UNITS, budget=budget
    )


def _label(kind: str, unit: UnitType) -> str:
    special = unit.special
    does = "" if special is None else f", may {type(special).__name__.lower()} ({special.chance}%)"
    return f"{kind:<11} {unit.hp} HP, attack {unit.attack}, defence {unit.defence}{does}"


def recruit(state: State, command: Recruit, turn: Turn[Content]) -> list[Event] | Refusal:
    seat, content = turn.seat, turn.content
    if state.recruits[seat] is not None:
        return Refusal(Illegal.ALREADY_RECRUITED, "your army is recruited already")
    if command.random:
        if command.units:
            return Refusal(Code.BAD_COMMAND, "recruit: give `units` or `random`, not both")
        command = _at_random(state.terms, seat, content, turn.dice)
    if refusal := _check(command.units, state.terms.budget, content):
        return refusal
    army = _army_of(command.units, seat, content)
    if state.recruits[1 - seat] is None:
        return [ArmyRecruited(seat, army)]
    armies = tuple(army if each == seat else state.armies[each] for each in SEATS)
    return [ArmyRecruited(seat, army), ArmiesRevealed(armies)]


def _at_random(terms: Terms, seat: int, content: Content, dice: Dice) -> Recruit:
    drawn = army_template(terms.budget, content).fill_at_random(dice, "recruit", seat)
    assert isinstance(drawn, Recruit)
    return drawn


def _army_of(kinds: Sequence[str], seat: int, content: Content) -> Army:
    return tuple(
        _enlist(unit_id(seat, number), kind, content.units[kind]) for number, kind in enumerate(kinds, 1)
    )


def _check(kinds: Sequence[str], budget: int, content: Content) -> Refusal | None:
    if not kinds:
        return Refusal(Illegal.EMPTY_ARMY, "an army needs at least one unit: choose some, or a random army")
    if len(kinds) > MAX_UNITS:
        return Refusal(Illegal.ARMY_TOO_LARGE, f"an army holds at most {MAX_UNITS} units, not {len(kinds):,}")
    for kind in kinds:
        if kind in content.units:
            continue
        if kind in content.rules.install:
            return Refusal(Illegal.UNIT_NOT_INSTALLED, how_to_install(kind, content))
        known = ", ".join(content.units)
        return Refusal(Illegal.UNKNOWN_UNIT, f"no unit is called {kind[:32]!r}; there are {known}")
    if (cost := sum(content.units[kind].cost for kind in kinds)) > budget:
        return Refusal(Illegal.OVER_BUDGET, f"the army would cost {cost:,}, and the budget is {budget:,}")
    return None


def how_to_install(kind: str, content: Content) -> str:
    return (
        f"the {kind} comes from a plugin that wasn't installed when this match began. In a clone of Runebus, "
        f"run `{content.rules.install[kind]}`, then restart Runebus and begin a new match"
    )


def _enlist(id: str, kind: str, stats: UnitType) -> Unit:
    return Unit(id, kind, stats.name, stats.attack, stats.defence, stats.cost, stats.hp, stats.hp)


def view(state: State, seat: int | None) -> View:
    armies = tuple(() if state.is_recruiting and each != seat else state.armies[each] for each in SEATS)
    ready = tuple(kinds is not None for kinds in state.recruits)
    fallen = tuple(count - len(army) for count, army in zip(state.enlisted, state.armies, strict=True))
    return View(state.terms, armies, ready, state.turn, state.quiet, fallen)


def guess(seen: View, seat: int, dice: Dice, content: Content) -> State:
    """An army that is recruited, and still hidden, is taken to be a random one."""
    armies = tuple(
        _army_of(_at_random(seen.terms, each, content, dice).units, each, content)
        if is_ready and not army
        else army
        for each, (army, is_ready) in enumerate(zip(seen.armies, seen.ready, strict=True))
    )
    recruits = tuple(
        tuple(unit.kind for unit in armies[each]) if seen.ready[each] else None for each in SEATS
    )
    enlisted = tuple(len(army) + fallen for army, fallen in zip(armies, seen.fallen, strict=True))
    return State(seen.terms, armies, recruits, enlisted, seen.turn, seen.quiet)


def redact(event: Event, seat: int | None) -> Event:
    if isinstance(event, ArmyRecruited) and event.seat != seat:
        return ArmyRecruited(event.seat, ())
    return event
