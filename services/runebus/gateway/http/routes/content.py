"""What the console shows of content: what is current, its history, its files and what differs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
from litestar import get
from litestar.params import PathParameter, QueryParameter

from runebus.bus.content.store import ContentStore, Revision
from runebus.errors import RunebusError
from runebus.extension.store import Store
from runebus.gateway.actions.content import WORK
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.comparing import changed_files, differences
from runebus.store.connection import StoreUnavailable
from runebus_contracts.gateway import GatewayCode

Name = Annotated[str, PathParameter(max_length=64)]
Number = Annotated[
    int | None,
    QueryParameter(ge=0, description="A revision, or 0 for the bundled files. By default, the latest."),
]


class ContentHistory(msgspec.Struct, frozen=True):
    """The oldest first."""

    name: str
    revisions: list[Revision]


class ContentChanges(msgspec.Struct, frozen=True):
    files: list[str]
    diff: str


@get("/v1/operator/content")
async def list_content(request: GatewayRequest) -> list[ContentHistory]:
    """Each game's and service's content, with every publish and rollback."""
    with _reading(request) as (catalogue, store):
        return [ContentHistory(name, await store.history(name)) for name in catalogue.names]


@get("/v1/operator/content/{name:str}/files")
async def read_content_files(request: GatewayRequest, name: Name, revision: Number = None) -> dict[str, str]:
    """The text of each file."""
    with _reading(request) as (catalogue, store):
        return await catalogue.files_at(store, name, revision)


@get("/v1/operator/content/{name:str}/changes")
async def compare_content(
    request: GatewayRequest, name: Name, old: Number = None, new: Number = None
) -> ContentChanges:
    """What differs between two revisions, as a unified diff."""
    with _reading(request) as (catalogue, store):
        before, after = [await catalogue.files_at(store, name, each) for each in (old, new)]
    return await request.store.in_worker(WORK, _changes, before, after)


async def _changes(store: Store, before: dict[str, str], after: dict[str, str]) -> ContentChanges:
    return ContentChanges(changed_files(before, after), differences(before, after))


@contextmanager
def _reading(request: GatewayRequest) -> Iterator[tuple[Catalogue, ContentStore]]:
    try:
        yield Catalogue(list(request.gateway.deployment.services.values())), ContentStore(request.store.redis)
    except StoreUnavailable:
        raise
    except RunebusError as error:
        raise Denied(GatewayCode.NOT_FOUND, str(error)) from None


ROUTES = [list_content, read_content_files, compare_content]
