"""Which files the pages consist of: ours, and those that the games and services bring."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import msgspec

from runebus.errors import RunebusError
from runebus.extension.service import Service
from runebus.web import WEB
from runebus.web.branding import LOGO, site_facts, site_files
from runebus.web.rules import Rules, read_rules
from runebus.web.site import Site
from runebus_domain.kernel.game import AnyGame

# By the path under which each is served: a file, or its content.
Files: TypeAlias = dict[str, Path | bytes]

VIEW, RULES = "view.js", "rules.md"
COVERS = tuple(f"cover.{kind}" for kind in ("svg", "png", "jpg", "jpeg", "webp"))
_PRIVATE = re.compile(r"(^|/)\.|\.pyc?$")


def files_in(folder: Path) -> dict[str, Path]:
    """All but hidden files and Python's."""
    found = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    return {name: file for name, file in sorted(found.items()) if not _PRIVATE.search(name)}


def ui_files(
    games: Mapping[str, AnyGame],
    services: Mapping[str, Service],
    site: Site | None = None,
    *,
    hides_games: bool = False,
) -> Files:
    """What is served under /ui/. Its installed.js tells the pages which games and services have files."""
    files: Files = {**files_in(WEB / "ui")}
    installed: dict[str, dict[str, object]] = {
        "site": site_facts(site) | {"hidesGames": hides_games},
        "games": {},
        "bots": {name: dict(game.teaching.bot_names) for name, game in games.items()},
        "services": {},
    }
    if site is not None:
        del files[LOGO]
        files |= site_files(site)
    versions = {_folder_name(game, each): each for game in games.values() for each in (*game.earlier, game)}
    for name, game in versions.items():
        if not (own := _game_files(game)) and not game.earlier and not game.teaching.goal:
            continue
        files |= {f"games/{name}/{path}": file for path, file in own.items()}
        rules = read_rules(own[RULES]) if RULES in own else Rules(None, None, [])
        files[f"rules/{name}.json"] = msgspec.json.encode(rules.body)
        installed["games"][name] = {
            "title": rules.title,
            "summary": rules.summary,
            "goal": game.teaching.goal or rules.goal,
            "cover": next((cover for cover in COVERS if cover in own), None),
            "scripts": _scripts(own),
            "rules": bool(rules.body),
            "earlier": sorted((each.rules, _folder_name(game, each)) for each in game.earlier),
        }
    for name, service in services.items():
        if service.web is not None:
            own = files_in(service.web)
            if hides_games and not service.has_pages(games, services):
                own.pop("play.js", None)
            files |= {f"services/{name}/{path}": file for path, file in own.items()}
            installed["services"][name] = _scripts(own)
    return files | {"installed.js": b"export default %b;\n" % msgspec.json.encode(installed)}


def _folder_name(game: AnyGame, version: AnyGame) -> str:
    """An earlier version that has a `web` of its own is served beside the game, as in `spades~1`."""
    return game.name if version.web in (None, game.web) else f"{game.name}~{version.rules}"


def _game_files(game: AnyGame) -> dict[str, Path]:
    if game.web is None:
        # A view can also be put among our own files, by someone who can't change the game.
        return files_in(WEB / "ui/games" / game.name)
    files = files_in(Path(game.web))
    if not files.keys() & {VIEW, RULES, *COVERS}:
        raise RunebusError(
            f"the game {game.name} has no {VIEW}, cover or {RULES} in its `web` folder, {game.web}. "
            "Is the folder in its package?"
        )
    return files


def _scripts(files: Mapping[str, Path]) -> list[str]:
    return [name for name in files if name.endswith(".js") and "/" not in name]
