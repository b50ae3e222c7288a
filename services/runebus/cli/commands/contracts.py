from importlib.metadata import entry_points
from pathlib import Path

from runebus.cli.output.printing import say
from runebus.errors import RunebusError
from runebus.host.choice import games_named
from runebus.host.deployment import find_deployment
from runebus.host.games import GROUP as GAMES
from runebus.host.services import service_entry_points

GROUP = "Develop"


def contracts(root: Path = Path(), /, *, check: bool = False, all_games: bool = False) -> int:
    """Write OpenAPI, AsyncAPI, JSON Schemas and types for clients into ROOT/contracts.

    They describe every installed game and service.

    Parameters
    ----------
    root
        In a checkout of Runebus itself, only the bundled games and services are described.
    check
        Write nothing, and exit 1 if a file is stale.
    all_games
        Describe unlisted games too, and in a checkout, those that aren't bundled. A project's
        `games` are described alone.
    """
    from runebus.contract_files.files import OF_EACH, generated_files, type_sets  # Litestar is slow.

    left_out = set()
    if (root / "contracts/runebus_contracts").is_dir():
        entries = entry_points(group=GAMES)
        left_out = {entry.name for entry in entries if not entry.module.startswith("runebus_domain.")}
        installed = service_entry_points().items()
        deployment = find_deployment(
            [name for name, (entry, *_) in installed if not entry.module.startswith("runebus.")]
        )
    else:
        deployment = find_deployment()
    is_chosen = all_games or games_named()
    games = [
        game
        for name, game in deployment.offered.items()
        if is_chosen or (name not in left_out and game.listed)
    ]
    sets = type_sets(deployment, games)
    files = {root / name: data for name, data in generated_files(deployment, games, sets).items()}
    try:
        stale = [path for path, data in files.items() if not path.is_file() or path.read_bytes() != data]
        for path in () if check else stale:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[path])
    except OSError as error:
        raise RunebusError(f"can't write the contracts: {error}") from None
    orphans = sorted({path for pattern in OF_EACH for path in root.glob(pattern)} - set(files))
    for path in stale:
        say(f"{'Stale:' if check else 'Wrote'} {path}")
    for path in orphans:
        say(f"Describes nothing that is installed: {path}")
    for name in [each.name for each in sets if not each.roots["View"]]:
        say(f"{name} has an untyped view: annotate its function as returning a Struct or a TypedDict.")
    if not stale:
        say(f"All {len(files)} files are up to date.")
    elif check:
        say("Run `runebus contracts` to write them again.")
    return int(check and bool(stale or orphans))
