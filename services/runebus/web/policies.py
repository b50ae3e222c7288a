"""The content security policies of our pages, and of a studio's own client."""

import base64
import hashlib
from collections.abc import Iterable
from html.parser import HTMLParser
from pathlib import Path

from runebus.host.content.text import read_text
from runebus.web import WEB
from runebus.web.site import INDEX, Site

# Drawing programs write their styles inline. Opened by itself, a picture can run nothing.
PICTURE = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; sandbox"


def digest(content: bytes) -> str:
    return base64.b64encode(hashlib.sha256(content).digest()).decode()


def strict_policy() -> str:
    """Our pages run only their one line inline, load nothing from elsewhere, and can't make markup."""
    closed = ("base-uri", "form-action", "frame-ancestors", "trusted-types")
    directives = (
        "default-src 'none'",
        " ".join(["script-src 'self'", *_inline_scripts(WEB.glob(f"*/{INDEX}"))]),
        *(f"{kind}-src 'self'" for kind in ("style", "img", "font", "media", "connect")),
        *(f"{directive} 'none'" for directive in closed),
        "require-trusted-types-for 'script'",
    )
    return "; ".join(directives)


def client_policy(site: Site) -> str:
    """What bundlers' output needs. Script that gets into a page as text still doesn't run."""
    own = " ".join(["'self'", *site.allow])
    pages = [file for name, file in site.files.items() if name.endswith(".html")]
    directives = (
        f"default-src {own} data: blob:",
        " ".join([f"script-src {own} 'wasm-unsafe-eval'", *_inline_scripts(pages)]),
        f"style-src {own} 'unsafe-inline'",
        f"worker-src {own} blob:",
        f"frame-src {own}",
        f"form-action {own}",
        "object-src 'none'",
        "base-uri 'self'",
        f"frame-ancestors {own}",
    )
    return "; ".join(directives)


class _Scripts(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def handle_data(self, data: str) -> None:
        if self.cdata_elem == "script":
            self.texts.append(data)


def _inline_scripts(pages: Iterable[Path]) -> list[str]:
    parser = _Scripts()
    for page in pages:
        parser.feed(read_text(page))
        parser.reset()
    return sorted({f"'sha256-{digest(text.encode())}'" for text in parser.texts})
