"""Slow imports wait until `main` runs, so that an early Ctrl-C prints no traceback."""

import errno
import gc
import os
import re
import sys
from typing import TYPE_CHECKING

from runebus.errors import RunebusError
from runebus.heap import collect_seldom

if TYPE_CHECKING:
    from cyclopts import App, ArgumentCollection

INTERRUPTED = 130


def _insist_on_whole_numbers(app: "App", commands: tuple[str, ...], arguments: "ArgumentCollection") -> None:
    """cyclopts would round 1.5 to 2, and mint two runes."""
    from runebus_contracts.players import BAD_AMOUNT

    for argument in arguments:
        for token in argument.tokens if argument.hint in (int, int | None) else ():
            if not re.fullmatch(r"[+-]?[0-9]+(_[0-9]+)*", token.value) or len(token.value) > 19:
                wanted = "a whole number of up to 19 digits"
                raise RunebusError(f"{BAD_AMOUNT}: {argument.name} takes {wanted}, not {token.value[:40]!r}")


def build_app(wanted: str = "") -> "App":
    """If `wanted` names a command, only that one is imported, which keeps it quick to start."""
    from importlib.metadata import version

    from cyclopts import App, Parameter

    from runebus.cli.command_list import load_commands
    from runebus.cli.output.printing import console
    from runebus.cli.usage_errors import usage_panel

    app = App(
        name="runebus",
        help="An event-sourced backend for turn-based games.",
        version=lambda: version("runebus"),
        default_parameter=Parameter(negative=()),
        console=console,
        error_formatter=usage_panel,
        config=_insist_on_whole_numbers,
        result_action="return_value",
    )
    for name, command, group in load_commands(wanted):
        if isinstance(command, App):
            command.group = group
            app.command(command, name=name)
        else:
            app.command(command, name=name, group=group)
    return app


def main() -> None:
    collect_seldom()
    # A user id with no account, as in a container. Commands that need no home then work, and the others name
    # the folder that they can't make, where they would raise or make one called "~".
    if os.path.expanduser("~") == "~":  # noqa: PTH111  # It never raises.
        os.environ["HOME"] = "/nonexistent"
    try:
        from runebus.cli.output.logs import configure_logs
        from runebus.cli.project import use_project_file

        configure_logs("warning")
        use_project_file()
        words = [*sys.argv[2:], "--help"] if sys.argv[1:2] == ["help"] else sys.argv[1:]
        status = build_app(*words[:1])(words)
        sys.stdout.flush()
    except RunebusError as error:
        print(f"runebus: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        print(f"runebus: can't write {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    # Or the interpreter would walk every object once more on its way out.
    gc.freeze()
    sys.exit(status)
