"""How a match's steps and boards are printed, by `replay`, `watch`, `play` and `demo`."""

from collections.abc import Sequence
from typing import Any

from runebus.cli.output.printing import say
from runebus.errors import RunebusError
from runebus.matches.reader import MatchStep
from runebus_contracts.messages import Event
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.narration import is_staked, narrate
from runebus_domain.kernel.text import Span, plain, spans, spell_out
from runebus_domain.kernel.viewer import visible_events

MAX_COMMAND_CHARS = 100


def say_step(game: AnyGame, step: MatchStep) -> None:
    """As an operator sees it: the command, and every event."""
    record = step.record
    command = spell_out(record.command)
    if len(command) > MAX_COMMAND_CHARS:
        command = command[: MAX_COMMAND_CHARS - 3] + "..."
    if earlier := record.undoes or record.redoes:
        command += f" (version {earlier})"
    say([Span(f"{record.version:>4}  ", "dim"), Span(record.actor, "cyan"), "  ", Span(command, "bold")])
    _say_events(game, step, step.change.events, first_line="      ")


def say_step_for(game: AnyGame, step: MatchStep, seat: int | None) -> None:
    """As a seat or a spectator sees it. Commands may hold secrets, so only events are told."""
    _say_events(game, step, visible_events(game, step.change.events, seat), f"{step.record.version:>4}  ")


def _say_events(game: AnyGame, step: MatchStep, events: Sequence[Event], first_line: str) -> None:
    margin, created = first_line, step.state.created
    for event in events:
        if plain(sentence := narrate(game, event, created.seats, staked=is_staked(game, created))):
            say([Span(margin, "dim"), *spans(sentence)])
            margin = " " * len(margin)


def say_board(game: AnyGame, match: Match, content: Any, seat: int | None) -> None:
    view = game.view(match.state, seat)
    if view is None:
        say([Span(f"Nothing to draw: {game.name}'s `view` shows nothing, which is the default.", "dim")])
    else:
        say(game.render(view, content))


def check_seat(match: Match, seat: int | None) -> None:
    if seat is not None and not 0 <= seat < (seats := len(match.created.seats)):
        raise RunebusError(f"this match has seats 0 to {seats - 1}, not {seat}")
