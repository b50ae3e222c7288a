from importlib.metadata import entry_points
from pathlib import Path

from runebus.cli.output.printing import say
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment
from runebus.host.games import GROUP as GAMES
from runebus.host.games import installed_games
from runebus_domain.kernel.aggregate import AggregateDecider

GROUP = "Develop"


def contracts(root: Path = Path(), /, *, check: bool = False, all_games: bool = False) -> int:
    """Write the OpenAPI and AsyncAPI documents and the JSON Schemas into ROOT/contracts.

    Parameters
    ----------
    root
        In a checkout of Runebus, the JavaScript client's types are written too.
    check
        Write nothing, and exit 1 if a file is stale.
    all_games
        Describe every installed game, and not only the bundled ones.
    """
    from runebus.gateway.specs.files import SCHEMAS, TYPES, generated_files  # Litestar is slow to import.

    bundled = {
        entry.name for entry in entry_points(group=GAMES) if entry.module.startswith("runebus_domain.")
    }
    games = [
        game for name, game in installed_games().items() if all_games or (name in bundled and game.listed)
    ]
    deciders = find_deployment().deciders
    made = generated_files(games, [each for each in deciders if isinstance(each, AggregateDecider)])
    files = {
        root / name: data for name, data in made.items() if name != TYPES or (root / name).parent.is_dir()
    }
    try:
        stale = [path for path, data in files.items() if not path.is_file() or path.read_bytes() != data]
        for path in () if check else stale:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[path])
    except OSError as error:
        raise RunebusError(f"can't write the contracts: {error}") from None
    orphans = sorted(set((root / SCHEMAS).rglob("*.json")) - set(files))
    for path in stale:
        say(f"{'Stale:' if check else 'Wrote'} {path}")
    for path in orphans:
        say(f"Describes nothing that is installed: {path}")
    if not stale:
        say(f"All {len(files)} files are up to date.")
    elif check:
        say("Run `runebus contracts` to write them again.")
    return int(check and bool(stale or orphans))
