from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from runebus.cli.output import say_json
from runebus.loading.games import installed_games
from runebus.match.scenario import read_scenario, run_scenario

GROUP = "Play"


def sim(file: Annotated[Path, Parameter(allow_leading_hyphen=True)], /, *, json: bool = True) -> None:
    """Run scenarios through the pure rules, with no Redis. Prints one JSON line for each line.

    Parameters
    ----------
    file
        JSON Lines: a line with "game" starts a match, and any other is a seat's command. - is standard input.
    json
        Accepted for likeness with the other commands: the output is always JSON.
    """
    for result in run_scenario(read_scenario(file), installed_games()):
        say_json(result)
