"""For writing a service's commands. docs/services/commands.md explains each name."""

from runebus.cli.context import CliContext, run
from runebus.cli.flags.amounts import read_amounts
from runebus.cli.flags.clocks import DEFAULT_CLOCKS, ClockFlags
from runebus.cli.flags.common import By, Json, Once, Player, Why, operator
from runebus.cli.flags.setups import read_setup
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.output.printing import progress_bar, say, say_json, say_table
from runebus.cli.output.times import countdown, moment
from runebus.host.content.data import read_data, read_json
from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError, read_text
from runebus.host.games import find_game

__all__ = [
    "DEFAULT_CLOCKS",
    "DEFAULT_STORE",
    "By",
    "CliContext",
    "ClockFlags",
    "FileError",
    "Json",
    "Once",
    "Player",
    "StoreFlags",
    "Why",
    "countdown",
    "find_game",
    "load_content",
    "moment",
    "operator",
    "progress_bar",
    "read_amounts",
    "read_data",
    "read_json",
    "read_setup",
    "read_text",
    "run",
    "say",
    "say_json",
    "say_table",
]
