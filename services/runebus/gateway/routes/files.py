"""Files from the installed package. To serve a folder of pages, add a `folder` to ROUTES."""

from collections.abc import Mapping
from pathlib import Path

from litestar import Router
from litestar.datastructures import CacheControlHeader
from litestar.static_files import create_static_files_router

STATIC = Path(__file__).parents[1] / "static"


def folder(path: str, directory: Path, headers: Mapping[str, str] | None = None) -> Router:
    """Serves `directory` to anyone at `path`, with its index.html for the folder itself."""
    files = create_static_files_router(
        path, [directory], html_mode=True, name=path, cache_control=CacheControlHeader(no_cache=True)
    )
    return Router("/", route_handlers=[files], opt={"access": "static"}, response_headers=headers)


ROUTES = [folder("/client", STATIC / "client")]
