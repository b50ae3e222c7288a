"""Writes a project from template/, which is itself a working one, under other names."""

import json
import keyword
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment
from runebus.host.games import GAMES
from runebus_domain.kernel import names

TEMPLATE = Path(__file__).parent / "template"
MAX_NAME_CHARS = 48
# The project's own folders, and what its tests and its build will install.
_COMING = ("src", "site", "tests", "pytest", "py", "pluggy", "iniconfig", "packaging", "hatchling", "pip")


@dataclass(frozen=True)
class Names:
    """For "My Game", the game is my-game and the package is my_game."""

    title: str
    game: str
    package: str
    distribution: str


def names_for(typed: str, title: str | None = None) -> Names:
    typed = names.tidy(typed)
    unaccented = re.sub("[\u0300-\u036f'\u2019]", "", unicodedata.normalize("NFKD", typed.casefold()))
    words = re.findall("[a-z0-9]+", unaccented)
    if not words:
        raise RunebusError(
            f"{typed!r} has no letter from a to z to name the game's package with. "
            "Give a name that has, and this one as --title"
        )
    if title is None:
        is_identifier = typed.islower() and " " not in typed
        title = " ".join(word.capitalize() for word in re.split("[-_]+", typed)) if is_identifier else typed
    title = names.tidy(title)
    game = "-".join(["game", *words] if words[0][0].isdigit() else words)
    if fault := names.fault(title):
        raise RunebusError(f"a name {fault}")
    if not title or max(len(title), len(game)) > MAX_NAME_CHARS:
        raise RunebusError(f"a name has 1 to {MAX_NAME_CHARS} characters")
    if game in {name.replace("_", "-") for name in (*GAMES, *find_deployment((), ()).content)}:
        owner = "game" if game in {name.replace("_", "-") for name in GAMES} else "service's content"
        raise RunebusError(
            f"an installed {owner} is called {game} already; choose another name, and this as --title"
        )
    package = game.replace("-", "_")
    while (
        keyword.iskeyword(package)
        or package in (*sys.stdlib_module_names, *_COMING)
        or _is_installed(package)
    ):
        package += "_game"
    # With an installed distribution's name, it would take that one's place.
    distribution = package.replace("_", "-")
    while any(distributions(name=distribution)):
        distribution += "-game"
    return Names(title, game, package, distribution)


def write_project(folder: Path, chosen: Names) -> None:
    """The folder may exist, with hidden entries such as .git and .venv. Nothing is overwritten."""
    files = dict(_files(chosen))
    try:
        there = sorted(entry.name for entry in folder.iterdir()) if folder.exists() else []
        if in_the_way := [name for name in there if not name.startswith(".") or name in files]:
            raise RunebusError(
                f"{folder} exists, and has {in_the_way[0]} in it; choose a new or empty folder"
            )
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise RunebusError(f"can't write a project in {folder}: {error.strerror}") from None


def _is_installed(module: str) -> bool:
    """A bare folder on the path, such as the project's own, is no module that it could hide."""
    spec = find_spec(module)
    return spec is not None and spec.origin is not None


def _files(chosen: Names) -> Iterator[tuple[str, str]]:
    for file in sorted(TEMPLATE.rglob("*")):
        name = file.relative_to(TEMPLATE).as_posix()
        if file.is_file() and not re.search(r"(^|/)(\.|__pycache__)", name):
            # Under its real name, it would rule this folder in Git and in the wheel.
            name = name.replace("gitignore", ".gitignore").replace("my_game", chosen.package)
            yield name, _filled(file, chosen)


def _filled(file: Path, chosen: Names) -> str:
    in_toml = json.dumps(chosen.title, ensure_ascii=False)[1:-1]
    in_markdown = re.sub(r"[\\`*_\[\]<>&#~|]|^[-+]|(?<=[0-9])[.)](?= )", r"\\\g<0>", chosen.title)
    swaps = {
        "My Game": in_toml if file.suffix == ".toml" else in_markdown,
        "my-game": chosen.game,
        "my_game": chosen.package,
        "my-distribution": chosen.distribution,
    }
    return re.sub("|".join(swaps), lambda found: swaps[found[0]], file.read_text(encoding="utf-8"))
