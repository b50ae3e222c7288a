import os
import sys
from importlib.metadata import version

from cyclopts import App, Group, Parameter

from runebus.cli.logs import configure_logs
from runebus.errors import RunebusError

INTERRUPTED = 130

app = App(
    name="runebus",
    help="An event-sourced backend for turn-based games.",
    version=lambda: version("runebus"),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)

# Each is imported only when it is run, which keeps `sim` and the like quick to start.
_COMMANDS = {
    "Run": ("serve:up", "serve:serve", "demo:demo"),
    "Play": ("play:play", "fork:fork", "sim:sim"),
    "Inspect": ("matches:matches", "replay:replay", "replay:watch", "audit:audit"),
}
for _title, _paths in _COMMANDS.items():
    _group = Group.create_ordered(_title)
    for _path in _paths:
        app.command(f"runebus.cli.{_path}", name=_path.partition(":")[2], group=_group)


def main() -> None:
    try:
        configure_logs("warning")
        status = app()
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
