"""Serves the pages: ours, a site's, and those that games and services bring in their `web` folders."""

import asyncio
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
from runebus.web.branding import branded
from runebus.web.listing import Files, files_in, ui_files
from runebus.web.policies import PICTURE, client_policy, digest, strict_policy
from runebus.web.site import INDEX, TAKEN, Site
from runebus_contracts.gateway import GatewayCode

# Python's own table. The system's may call a script plain text, which browsers refuse to run.
_TYPES = MimeTypes()
for _type in ("image/webp", "image/avif", "font/woff", "font/woff2", "font/ttf", "font/otf", "audio/ogg"):
    _TYPES.add_type(_type, f".{_type.partition('/')[2]}")


def page_routes(deployment: Deployment, site: Site | None = None) -> list[HTTPRouteHandler]:
    """Each folder is served under its own name, so that links between them are relative, as they are on disk.

    The exception is the players' page itself, which is at the root.
    """
    strict, play = strict_policy(), files_in(WEB / "play")
    home: Files = {INDEX: play.pop(INDEX)}
    console: Files = {**files_in(WEB / "console")}
    if site is not None:
        home[INDEX] = branded(WEB / "play" / INDEX, site, styled=True)
        console[INDEX] = branded(WEB / "console" / INDEX, site, styled=False)
    shared = [
        _files("/client", files_in(WEB / "client"), None),
        _files(
            "/ui",
            ui_files(deployment.offered, deployment.services, site, hides_games=bool(deployment.hidden)),
            strict,
        ),
        _files("/console", console, strict),
    ]
    if site is not None and site.is_client:
        return [*shared, _files("/", site.files, client_policy(site), routes_itself=True)]
    return [*shared, _files("/play", play, strict), _files("/", home, strict)]


def _files(
    path: str, files: Mapping[str, Path | bytes], policy: str | None, *, routes_itself: bool = False
) -> HTTPRouteHandler:
    """A request's path is only looked up in `files`, and never reaches the file system.

    A client that `routes_itself` has addresses that are no files, and a browser gets its index there.
    """

    @get([path, f"{path}/{{name:path}}"], access="static", include_in_schema=False)
    async def serve(request: GatewayRequest, name: FromPath[str] = "") -> Response[bytes]:
        name = name.strip("/")
        names = [name, f"{name}/{INDEX}".lstrip("/")]
        if routes_itself and name.partition("/")[0] not in TAKEN:
            names += [f"{name}.html", INDEX] if "text/html" in request.headers.get("accept", "") else []
        try:
            name = next(each for each in names if each in files)
            content, tag = await asyncio.to_thread(_read, files[name])
        except (StopIteration, FileNotFoundError):
            raise Denied(GatewayCode.NOT_FOUND, "there is nothing at this path") from None
        sent = {"etag": tag, "cache-control": "no-cache"}
        media_type, packing = _TYPES.guess_type(name)
        media_type = media_type if media_type and not packing else "application/octet-stream"
        if policy is not None:
            is_theirs = media_type == "image/svg+xml" and "/" in name and not routes_itself
            sent["content-security-policy"] = PICTURE if is_theirs else policy
        # It is a list, and a proxy that compresses puts W/ before the tag.
        known = ",".join(request.headers.getall("if-none-match", []))
        if tag in known or known == "*":
            return Response(b"", status_code=304, headers=sent, media_type=media_type)
        return Response(content, headers=sent, media_type=media_type)

    return serve


def _read(file: Path | bytes) -> tuple[bytes, str]:
    """Its tag is from the content, so that every gateway behind a load balancer gives the same."""
    content = file if isinstance(file, bytes) else file.read_bytes()
    return content, f'"{digest(content)}"'
