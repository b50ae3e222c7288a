"""Files from the installed package. To serve a folder of pages, add a `folder` to ROUTES."""

from collections.abc import Mapping
from pathlib import Path

from litestar import Router
from litestar.datastructures import MutableScopeHeaders
from litestar.static_files import create_static_files_router
from litestar.types import ASGIApp, Message, Receive, Scope, Send

STATIC = Path(__file__).parents[1] / "static"
# Pages run no inline script or style, load nothing from elsewhere, and can't turn a string into markup.
POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    "require-trusted-types-for 'script'",
)
STRICT = {"content-security-policy": "; ".join(POLICY)}


def folder(path: str, directory: Path, headers: Mapping[str, str] | None = None) -> Router:
    """Serves `directory` to anyone at `path`, with its index.html for the folder itself."""
    added = {"cache-control": "no-cache", "x-content-type-options": "nosniff", **(headers or {})}

    # Litestar leaves a router's `response_headers` off files.
    def with_headers(app: ASGIApp) -> ASGIApp:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableScopeHeaders.from_message(message).update(added)
                await send(message)

            await app(scope, receive, send_with_headers)

        return serve

    files = create_static_files_router(path, [directory], html_mode=True, name=path)
    return Router("/", route_handlers=[files], opt={"access": "static"}, middleware=[with_headers])


ROUTES = [
    folder("/client", STATIC / "client"),
    folder("/ui", STATIC / "ui", STRICT),
    folder("/console", STATIC / "console", STRICT),
    folder("/", STATIC / "play", STRICT),
]
