"""`check_game`: seeded random matches, with every law checked at every step."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.matches.scenario import Line, Start, Step, parse_scenario, write_scenario
from runebus.matches.table import SetupRefused, bundled_content
from runebus.testing.checked_match import CheckedMatch, Subject, as_faults, open_checked
from runebus.testing.earlier import check_earlier, named_alike
from runebus.testing.faults import Fault, Law
from runebus.testing.laws import unchanged
from runebus.testing.other_processes import first_disagreement
from runebus.testing.random_play import play_randomly
from runebus.testing.results import stake_in
from runebus.testing.rigging import Rigging
from runebus.testing.shrink import Failure, run, shrink
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.kernel.game import AnyGame

MAX_STEPS = 10_000
TURN_SECONDS = 60
# Whole matches are played again in other processes, until they have this many lines between them.
LINES_IN_OTHER_PROCESSES = 1_000


class LawBroken(AssertionError):
    """`scenario` is for `runebus sim`, and `check_scenario` fails on it in the same way."""

    def __init__(self, failure: Failure) -> None:
        self.law = failure.fault.law
        self.scenario = write_scenario([failure.start, *failure.steps, *failure.fault.then])
        super().__init__(
            f"{failure.start.game} breaks the law of {self.law}: {failure.fault.cause}\n\n"
            f"This scenario reproduces it:\n{self.scenario}"
        )
        self.__cause__ = failure.fault.__cause__


@dataclass
class Coverage:
    """What the matches reached. `secrets` counts the times that a hidden difference was checked."""

    matches: int = 0
    steps: int = 0
    secrets: int = 0
    events: Counter[str] = field(default_factory=Counter)


def check_game(
    game: AnyGame,
    setups: Sequence[Mapping[str, Any] | None] = (None,),
    *,
    matches: int = 20,
    seed: int = 0,
    content: Any = None,
    rated: bool = False,
    reveals: Collection[type[Event]] = (),
    unlisted: Collection[type[Command]] = (),
    max_steps: int = MAX_STEPS,
) -> Coverage:
    """Raises `LawBroken`, with a short scenario, unless the game keeps every `Law`.

    Each setup is played at each seat count that it allows, with and without a turn timer, even if that takes
    more than `matches`. `reveals` are events, as `redact` gives them, that are meant to show what `view` goes
    on hiding. `unlisted` are commands of which `legal_moves` gives only examples. Each of the
    game's `earlier` versions plays a few matches too, with its own bundled content.
    """
    __tracebackhide__ = True
    if not setups:
        raise RunebusError("check_game needs at least one setup; None is the default setup")
    check_earlier(game)
    subject = _subject(game, content, reveals, unlisted)
    starts = [start for setup in setups for start in _starts(subject, setup, rated)]
    coverage = Coverage()
    lines: list[Line] = []
    for number in range(max(matches, 2 * len(starts))):
        is_timed = number // len(starts) % 2 == 1
        start = replace(
            starts[number % len(starts)], seed=seed + number, turn_seconds=TURN_SECONDS if is_timed else None
        )
        if game.stakes and stake_in(game, start.setup) is None and number % 3 < 2:
            # Payouts can be checked only against a known stake. Odd ones bring out faults of rounding.
            stake = game.stakes.minimum(subject.content) + number
            start = replace(start, setup={**(start.setup or {}), "stake": stake})
        trial = CheckedMatch(subject, start)
        try:
            with unchanged(subject.content, "content"):
                trial.open()
                _play_on(trial, max_steps)
        except Fault as fault:
            raise LawBroken(shrink(subject, Failure(start, trial.steps, fault))) from fault.__cause__
        if len(lines) < LINES_IN_OTHER_PROCESSES:
            lines += trial.lines
        coverage.matches += 1
        coverage.steps += len(trial.steps)
        coverage.secrets += trial.secrecy.compared
        coverage.events.update(type_name(event) for change in trial.table.changes for event in change.events)
    _check_in_other_processes(game, subject.content, lines)
    for earlier in game.earlier:
        try:
            check_game(
                replace(earlier, earlier=()),
                [setup for setup in setups if _suits(earlier, setup, rated)] or [None],
                matches=1,
                seed=seed,
                rated=rated,
                reveals=named_alike(reveals, earlier.events),
                unlisted=named_alike(unlisted, earlier.commands),
                max_steps=max_steps,
            )
        except (LawBroken, RunebusError) as error:
            error.add_note(f"This is under rules {earlier.rules}, in the game's `earlier`.")
            raise
    return coverage


def _suits(game: AnyGame, setup: Mapping[str, Any] | None, rated: bool) -> bool:
    try:
        return any(_starts(_subject(game, None, (), ()), setup, rated))
    except SetupRefused:
        return False


def check_scenario(
    game: AnyGame,
    scenario: str,
    *,
    content: Any = None,
    reveals: Collection[type[Event]] = (),
    unlisted: Collection[type[Command]] = (),
    play_on: int = 0,
) -> None:
    """Check every law over one match's lines. With `play_on`, it must end within that many random moves."""
    __tracebackhide__ = True
    start, *rest = parse_scenario(scenario)
    steps = [line for line in rest if not isinstance(line, Start)]
    if not isinstance(start, Start) or start.game != game.name or len(steps) < len(rest):
        raise RunebusError(f"check_scenario takes one match of {game.name}")
    subject = _subject(game, content, reveals, unlisted)
    try:
        with unchanged(subject.content, "content"):
            outcome = run(subject, start, steps)
            if isinstance(outcome, Failure):
                raise LawBroken(outcome)
            steps = outcome.steps
            if play_on:
                _play_on(outcome, play_on)
    except Fault as fault:
        raise LawBroken(Failure(start, steps, fault)) from fault.__cause__
    _check_in_other_processes(game, subject.content, outcome.lines)


def _check_in_other_processes(game: AnyGame, content: Any, lines: Sequence[Line]) -> None:
    if (last := first_disagreement(game, content, lines)) is None:
        return
    steps: list[Step] = []
    for line in reversed(lines[: last + 1]):
        if isinstance(line, Start):
            cause = "the last line's events change with PYTHONHASHSEED. Sort sets; avoid hash() and id()"
            raise LawBroken(Failure(line, steps[::-1], Fault(Law.DETERMINISM, cause)))
        steps.append(line)


def _play_on(trial: CheckedMatch, max_steps: int) -> None:
    before = list(trial.steps)
    if not play_randomly(trial, max_steps):
        cause = (
            f"random play from here hasn't ended after {max_steps:,} moves. "
            f"`check_scenario(..., play_on={max_steps})` plays them again"
        )
        raise LawBroken(Failure(trial.start, before, Fault(Law.TERMINATION, cause)))
    trial.close()


def _subject(
    game: AnyGame, content: Any, reveals: Collection[type[Event]], unlisted: Collection[type[Command]]
) -> Subject:
    return Subject(Rigging(game), bundled_content(game) if content is None else content, reveals, unlisted)


def _starts(subject: Subject, setup: Mapping[str, Any] | None, rated: bool) -> Iterator[Start]:
    """The setup at each seat count. Raises `SetupRefused` if it suits none."""
    game = subject.rigging.game
    counts = range(game.min_seats, game.max_seats + 1)
    refusals = []
    for seats in counts:
        start = Start(game.name, setup=None if setup is None else dict(setup), seats=seats, rated=rated)
        try:
            with as_faults():
                open_checked(subject, start)
        except SetupRefused as refused:
            refusals.append(refused)
        except Fault as fault:
            raise LawBroken(Failure(start, (), fault)) from fault.__cause__
        else:
            yield start
    if len(refusals) == len(counts):
        raise refusals[0]
