"""Gives our pages a site's name, pictures and colours."""

import html
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import msgspec

from runebus.web.colours import BLACK, Colour, css, ink_on, mix, palette
from runebus.web.site import STYLE, Site

NAME, LOGO = "Runebus", "rune.svg"
_INITIAL = "initial.svg"


def site_facts(site: Site | None) -> dict[str, object]:
    """What the pages' scripts know of the site. `logo` is relative to /ui/."""
    if site is None:
        return {"name": NAME, "tagline": "Choose your battle", "logo": LOGO, "own": False, "pages": []}
    pages = [{"name": name, "title": page.title} for name, page in site.pages.items()]
    return {"name": site.name, "tagline": site.tagline, "logo": _url(site.logo), "own": True, "pages": pages}


def site_files(site: Site) -> dict[str, Path | bytes]:
    """What a site adds under /ui/, or puts in the place of ours."""
    colours = palette(site.background, site.accent, site.text)
    pictures = {name: site.files[name] for name in (site.logo, site.favicon) if name}
    return {
        "colours.css": _stylesheet(site, colours).encode(),
        _INITIAL: _initial(site.name, colours).encode(),
        "cover.svg": _cover(colours).encode(),
        **{f"pages/{name}.json": msgspec.json.encode(page.body) for name, page in site.pages.items()},
        **{f"site/{name}": file for name, file in (pictures if site.is_client else site.files).items()},
    }


def branded(page: Path, site: Site, *, styled: bool) -> bytes:
    """One of our own HTML files. Unless it is `styled`, it keeps our colours."""
    sheets = ["colours.css", *([f"site/{STYLE}"] if STYLE in site.files else [])] if styled else []
    links = "".join(f'  <link rel="stylesheet" href="ui/{sheet}" />\n  ' for sheet in sheets)
    swaps = {
        NAME: html.escape(site.name),
        f'{LOGO}" alt': f'{_url(site.logo)}" alt',
        LOGO: _url(site.favicon),
        "</head>": f"{links}</head>",
    }
    # In one pass, so that nothing in the site's own text is taken for ours.
    return re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], page.read_text()).encode()


def _url(picture: str | None) -> str:
    return _INITIAL if picture is None else f"site/{quote(picture)}"


def _stylesheet(site: Site, colours: Mapping[str, Colour]) -> str:
    fonts = "--font-display: system-ui, sans-serif;"
    if ink_on(site.background) != BLACK:
        return f":root {{ {_variables(colours)} {fonts} }}\n"
    dark = _variables(palette(mix(BLACK, site.accent, 0.1), site.accent))
    light = "color-scheme: light; --well: #fff8; --shadow: 0 4px 16px #0002;"
    return (
        f":root {{ {_variables(colours)} {fonts} {light} }}\n"
        f".dark-theme, .dark-theme dialog {{ {dark} --well: #0004; color-scheme: dark; }}\n"
        ".dark-theme { padding: 0.8rem; border-radius: 10px; background: var(--bg); color: var(--text); }\n"
    )


def _variables(colours: Mapping[str, Colour]) -> str:
    return " ".join(f"--{name}: {css(colour)};" for name, colour in colours.items())


def _initial(name: str, colours: Mapping[str, Colour]) -> str:
    """The logo of a site that has none."""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
        f'<rect width="32" height="32" rx="8" fill="{css(colours["accent"])}"/>'
        '<text x="16" y="23" text-anchor="middle" font-family="sans-serif" font-size="20" font-weight="700" '
        f'fill="{css(colours["on-accent"])}">{html.escape(name[0].upper())}</text></svg>'
    )


def _cover(colours: Mapping[str, Colour]) -> str:
    """The cover of a game that has none."""
    discs = "".join(f'<circle cx="200" cy="100" r="{radius}"/>' for radius in range(30, 240, 40))
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 200">'
        f'<path d="M0 0h400v200H0z" fill="{css(colours["bg"])}"/>'
        f'<g fill="{css(colours["accent"])}" fill-opacity=".14">{discs}</g></svg>'
    )
