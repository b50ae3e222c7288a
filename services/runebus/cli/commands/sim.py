from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from runebus.cli.output.printing import say_json
from runebus.errors import RunebusError
from runebus.host.games import find_game, installed_games
from runebus.matches.scenario import Start, read_scenario, run_scenario
from runebus.matches.table import content_at

GROUP = "Play"


def sim(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    content: Path | None = None,
    json: bool = True,
) -> None:
    """Run scenarios through the pure rules, with no Redis. Prints one JSON line for each line.

    Parameters
    ----------
    file
        JSON Lines: a line with "game" starts a match, and any other is a seat's command. - is standard input.
    content
        A folder of changed data, to use instead of the game's own.
    json
        Accepted for likeness with the other commands: the output is always JSON.
    """
    lines, changed = read_scenario(file), None
    if content is not None:
        name, *others = {line.game for line in lines if isinstance(line, Start)}
        if others:
            raise RunebusError("--content needs scenarios that are all of one game")
        changed = content_at(find_game(name), content)
    for result in run_scenario(lines, installed_games(), changed):
        say_json(result)
