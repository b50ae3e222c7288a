"""Serves the pages: ours, and those that games and services bring in their `web` folders."""

import asyncio
import base64
import hashlib
import re
from collections.abc import Mapping
from mimetypes import MimeTypes
from pathlib import Path

from litestar import Response, get
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromPath

from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.host.deployment import Deployment
from runebus.web import WEB
from runebus.web.listing import files_in, ui_files
from runebus_contracts.gateway import GatewayCode

INDEX = "index.html"

# Python's own table. The system's may call a script plain text, which browsers refuse to run.
_TYPES = MimeTypes()
_TYPES.add_type("image/webp", ".webp")


def _digest(content: bytes) -> str:
    return base64.b64encode(hashlib.sha256(content).digest()).decode()


# Each page has one line of script inline, which must run before any of its links is followed.
_INLINE = {
    f"'sha256-{_digest(script)}'"
    for page in WEB.glob(f"*/{INDEX}")
    for script in re.findall(rb"<script>(.*?)</script>", page.read_bytes(), re.DOTALL)
}
# Pages run no other inline script or style, load nothing from elsewhere, and can't turn a string into markup.
POLICY = (
    "default-src 'none'",
    " ".join(["script-src 'self'", *sorted(_INLINE)]),
    *(f"{kind}-src 'self'" for kind in ("style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    "require-trusted-types-for 'script'",
)
STRICT = {"content-security-policy": "; ".join(POLICY)}


def page_routes(deployment: Deployment) -> list[HTTPRouteHandler]:
    """Each folder is served under its own name, so that links between them are relative, as they are on disk.

    The exception is the players' page itself, which is at the root.
    """
    play = files_in(WEB / "play")
    home = {INDEX: play.pop(INDEX)}
    return [
        _files("/client", files_in(WEB / "client"), {}),
        _files("/ui", ui_files(deployment.games, deployment.services), STRICT),
        _files("/console", files_in(WEB / "console"), STRICT),
        _files("/play", play, STRICT),
        _files("/", home, STRICT),
    ]


def _files(path: str, files: Mapping[str, Path | bytes], headers: Mapping[str, str]) -> HTTPRouteHandler:
    """A request's path is only looked up in `files`, and never reaches the file system."""

    @get([path, f"{path}/{{name:path}}"], access="static", include_in_schema=False)
    async def serve(request: GatewayRequest, name: FromPath[str] = "") -> Response[bytes]:
        name = name.strip("/")
        name = name if name in files else f"{name}/{INDEX}".lstrip("/")
        if (file := files.get(name)) is None:
            raise Denied(GatewayCode.NOT_FOUND, "there is nothing at this path")
        content = file if isinstance(file, bytes) else await asyncio.to_thread(file.read_bytes)
        # From the content, so that every gateway behind a load balancer gives the same.
        tag = f'"{_digest(content)}"'
        sent = {"etag": tag, "cache-control": "no-cache", **headers}
        # It is a list, and a proxy that compresses puts W/ before the tag.
        known = ",".join(request.headers.getall("if-none-match", []))
        media_type = _TYPES.guess_type(name)[0] or "application/octet-stream"
        if tag in known or known == "*":
            return Response(b"", status_code=304, headers=sent, media_type=media_type)
        return Response(content, headers=sent, media_type=media_type)

    return serve
