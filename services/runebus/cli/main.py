import os
import sys
from importlib import import_module
from importlib.metadata import version

from cyclopts import App, Group, Parameter

from runebus.cli.logs import configure_logs
from runebus.errors import RunebusError

INTERRUPTED = 130

# Each group's commands, as module:function.
_COMMANDS = {
    "Run": ("serve:up", "serve:serve", "demo:demo"),
    "Play": ("play:play", "fork:fork", "sim:sim"),
    "Inspect": ("matches:matches", "replay:replay", "replay:watch", "audit:audit"),
}


def build_app(wanted: str = "") -> App:
    """If `wanted` names a command, only that one is imported, which keeps it quick to start."""
    app = App(
        name="runebus",
        help="An event-sourced backend for turn-based games.",
        version=lambda: version("runebus"),
        default_parameter=Parameter(negative=()),
        result_action="return_value",
    )
    groups = {title: Group.create_ordered(title) for title in _COMMANDS}
    commands = [(title, *path.split(":")) for title, paths in _COMMANDS.items() for path in paths]
    for title, module, name in [command for command in commands if command[2] == wanted] or commands:
        app.command(getattr(import_module(f"runebus.cli.{module}"), name), name=name, group=groups[title])
    return app


def main() -> None:
    try:
        configure_logs("warning")
        status = build_app(*sys.argv[1:2])()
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
    sys.exit(status)
