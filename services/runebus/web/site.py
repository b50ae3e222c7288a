"""Reads and checks a studio's site folder. docs/games/site.md describes it."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

from msgspec import Meta, Struct

from runebus.host.content.data import read_data
from runebus.host.content.text import FileError
from runebus.web.colours import LEGIBLE, Colour, contrast, read_colour
from runebus.web.rules import Part, Rules, read_rules
from runebus_contracts.mismatch import Mismatch, read_as
from runebus_domain.kernel import names

SETTINGS, INDEX, STYLE = "site.toml", "index.html", "style.css"
MAX_FILES, MAX_FILE_BYTES = 10_000, 32 * 2**20
MAX_PAGES, MAX_PAGE_BYTES = 20, 2**18
PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".gif", ".ico")
# The gateway's own paths, which a whole client can't have.
TAKEN = ("v1", "client", "ui", "console", "healthz", "readyz", "metrics")
# A folder with one of these holds sources, and perhaps secrets, and everything in a site is public.
_SOURCES = ("pyproject.toml", "runebus.toml", "node_modules")
_PRIVATE = re.compile(r"^\.(?!well-known$)|\.pyc?$|^__pycache__$|^~\$|~$")
_ORIGIN = re.compile(r"(https?|wss?)://(\*\.)?[a-z0-9.-]+(:[0-9]{1,5})?")


class Colours(Struct, frozen=True, forbid_unknown_fields=True):
    background: str = "#14171c"
    accent: str = "#6cb8f0"
    text: str | None = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=60)]
    tagline: Annotated[str, Meta(max_length=120)] = "Choose a game"
    logo: str | None = None
    favicon: str | None = None
    colours: Colours = Colours()
    allow: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Site:
    """`logo` and `favicon` are keys of `files`. `pages` are by their name in the address."""

    name: str
    tagline: str
    logo: str | None
    favicon: str | None
    background: Colour
    accent: Colour
    text: Colour | None
    allow: tuple[str, ...]
    pages: Mapping[str, Rules]
    files: Mapping[str, Path]

    @property
    def is_client(self) -> bool:
        return INDEX in self.files


def read_site(folder: Path) -> Site:
    """Raises `FileError`, which names the file and the key."""
    folder = folder.expanduser()
    if not folder.is_dir():
        raise FileError(folder, f"--site takes a folder that has a {SETTINGS} or an {INDEX}")
    if found := [name for name in _SOURCES if (folder / name).exists()]:
        raise FileError(
            folder, f"a site's files are all public, and this has {found[0]}; give it a folder apart"
        )
    try:
        files = dict(_walk(folder))
    except OSError as error:
        raise FileError(Path(error.filename or folder), error.strerror or str(error)) from None
    if SETTINGS not in files and INDEX not in files:
        raise FileError(folder, f"expected a {SETTINGS} or an {INDEX} in it")
    if INDEX in files and (taken := [name for name in files if name.partition("/")[0] in TAKEN]):
        raise FileError(folder / taken[0], f"the gateway has this path; it has all of {', '.join(TAKEN)}")
    try:
        return _site(_settings(files.pop(SETTINGS, None)), files)
    except Mismatch as error:
        raise FileError(folder / SETTINGS, str(error)) from None


def _settings(file: Path | None) -> Settings:
    if file is None:
        return Settings("Games")
    data = read_data(file)
    if "colors" in data and "colours" not in data:
        data["colours"] = data.pop("colors")
    return read_as(data, Settings)


def _site(settings: Settings, files: dict[str, Path]) -> Site:
    colours = settings.colours
    background = _colour("background", colours.background)
    text = None if colours.text is None else _colour("text", colours.text)
    if text and (ratio := contrast(text, background)) < LEGIBLE:
        cause = f"its contrast with the background is {int(ratio * 10) / 10}, and reading needs {LEGIBLE}"
        raise Mismatch("colours.text", f"{cause}; leave it out, and one is chosen")
    allow = tuple(origin.strip().lower().removesuffix("/") for origin in settings.allow)
    if strange := [origin for origin in allow if not _ORIGIN.fullmatch(origin)]:
        raise Mismatch("allow", f"expected a site such as https://cdn.example.com, not {strange[0][:80]!r}")
    if allow and INDEX not in files:
        raise Mismatch("allow", f"this is for a client of your own, and the site has no {INDEX}")
    logo = _picture("logo", settings.logo, files)
    return Site(
        name=_line("name", settings.name),
        tagline=_line("tagline", settings.tagline),
        logo=logo,
        favicon=_picture("favicon", settings.favicon, files) or logo,
        background=background,
        accent=_colour("accent", colours.accent),
        text=text,
        allow=allow,
        pages={} if INDEX in files else _pages(files),
        files=files,
    )


def _line(key: str, text: str) -> str:
    if not (text := names.tidy(text)):
        raise Mismatch(key, "expected some text")
    if fault := names.fault(text):
        raise Mismatch(key, f"it {fault}")
    return text


def _colour(key: str, text: str) -> Colour:
    try:
        return read_colour(text)
    except ValueError as error:
        raise Mismatch(f"colours.{key}", str(error)) from None


def _picture(key: str, typed: str | None, files: Mapping[str, Path]) -> str | None:
    if typed is None:
        return None
    name = posixpath.normpath(typed.strip().replace("\\", "/"))
    pictures = [each for each in files if each.lower().endswith(PICTURES)]
    if name not in pictures:
        there = f"there are: {', '.join(pictures[:8])}" if pictures else f"it has no {', '.join(PICTURES)}"
        raise Mismatch(key, f"the site's folder has no picture {typed[:80]!r}; {there}")
    return name


def _pages(files: Mapping[str, Path]) -> dict[str, Rules]:
    """In the order of their files' names. A number may open a name, and is left out of the address."""
    found = [
        (int(match[1] or 0) or MAX_FILES, match[2].casefold(), file)
        for name, file in files.items()
        if (match := re.fullmatch(r"pages/(?:([0-9]{1,3})[-_. ]+)?([^/]+)\.md", name, re.IGNORECASE))
    ]
    pages: dict[str, Rules] = {}
    addresses = {f"pages/{file.name}": "-".join(stem.split()) for _, stem, file in found}
    for _, _, file in sorted(found):
        if len(pages) == MAX_PAGES or file.stat().st_size > MAX_PAGE_BYTES:
            raise FileError(
                file, f"a site has at most {MAX_PAGES} pages, of {MAX_PAGE_BYTES // 1024} KiB each"
            )
        if (name := addresses[f"pages/{file.name}"]) in pages:
            raise FileError(file, f"another page is called {name}")
        page = read_rules(file)
        body = [_linked(part, file, files, addresses) for part in page.body]
        pages[name] = Rules(page.title or name.replace("-", " ").capitalize(), page.summary, body)
    return pages


def _linked(part: Part, page: Path, files: Mapping[str, Path], pages: Mapping[str, str]) -> Part:
    """With each link to another page's file led to that page. Raises for a link that leads nowhere."""
    if isinstance(part, str):
        return part
    tag, attributes, children = part
    for key in attributes.keys() & {"href", "src"}:
        link = urlsplit(typed := str(attributes[key]))
        if link.netloc and key == "src":
            raise FileError(page, f"the picture {typed[:80]} is on another site; put it in the site's folder")
        if link.scheme or link.netloc or not link.path:
            continue
        if (name := posixpath.normpath(posixpath.join("pages", unquote(link.path)))) not in files:
            raise FileError(page, f"it links to {typed[:80]}, and the site's folder has no {name[:80]}")
        if name in pages:
            attributes = {**attributes, key: f"#/pages/{pages[name]}"}
    return tag, attributes, [_linked(child, page, files, pages) for child in children]


def _walk(folder: Path) -> Iterator[tuple[str, Path]]:
    """Links are followed within the folder, since that is how Kubernetes mounts a ConfigMap."""
    root, count = folder.resolve(), 0
    for parent, folders, files in os.walk(folder, onerror=_raise, followlinks=True):
        folders[:] = sorted(name for name in folders if not _PRIVATE.search(name))
        for name in (*folders, *sorted(name for name in files if not _PRIVATE.search(name))):
            path = Path(parent, name)
            real = Path(os.path.realpath(path, strict=True))
            if not real.is_relative_to(root) or Path(parent).resolve().is_relative_to(real):
                raise FileError(path, "this link leads out of the site's folder, or in a circle; use a copy")
            if (count := count + 1) > MAX_FILES:
                raise FileError(folder, f"a site has at most {MAX_FILES:,} files and folders")
            if path.is_file():
                if path.stat().st_size > MAX_FILE_BYTES:
                    raise FileError(path, f"a site's file has at most {MAX_FILE_BYTES // 2**20} MiB")
                path.open("rb").close()
                yield path.relative_to(folder).as_posix(), path


def _raise(error: OSError) -> None:
    raise error
