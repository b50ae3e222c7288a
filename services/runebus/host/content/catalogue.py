"""Every service's content, and how it is checked, published and rolled back."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import structlog

from runebus.bus.content.store import ContentStore, Revision, in_force
from runebus.errors import RunebusError
from runebus.extension.service import Service
from runebus.extension.store import Store
from runebus.host.content.folder import read_files
from runebus.host.content.loading import installed_files, load_content, load_installed
from runebus.host.content.project import check_project_root, project_folder
from runebus_domain.kernel.content import ContentFolder

MAX_NOTE_CHARS = 400

log = structlog.get_logger()


class _Decoded(Mapping[str, Any]):
    """Reads a name's content only if a service asks for it, so that one broken game holds up no other."""

    def __init__(self, names: Sequence[str], known: dict[str, Any], read: Callable[[str], Any]) -> None:
        self._names, self._known, self._read = names, known, read

    def __getitem__(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self._read(name)
        return self._known[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401 - this is `get` itself

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Catalogue:
    def __init__(self, services: Sequence[Service]) -> None:
        self._checks = [service.check_content for service in services]
        self._stored_checks = {name: each.check_stored for each in services for name in each.content}
        self._folders: dict[str, ContentFolder[Any]] = {}
        for service in services:
            if shared := self._folders.keys() & service.content.keys():
                raise RunebusError(f"two services have content called {min(shared)!r}")
            self._folders.update(service.content)

    @property
    def names(self) -> list[str]:
        return sorted(self._folders)

    def folder(self, name: str) -> ContentFolder[Any]:
        if name not in self._folders:
            raise RunebusError(f"no content is called {name[:64]!r}; there is: {', '.join(self.names)}")
        return self._folders[name]

    def blob(self, name: str, path: Path | None = None) -> bytes:
        """The folder at `path`, or the bundled one, as it would be stored."""
        folder = self.folder(name)
        return msgspec.json.encode(
            load_installed(name, folder) if path is None else load_content(folder, path)
        )

    def check_project(self, left_out: Collection[str]) -> None:
        """Raises unless the project's own content, if it has any, is sound and fits the rest."""
        check_project_root({*self.names, *left_out})
        if own := [name for name in self.names if project_folder(name)]:
            self.check({name: self.blob(name) for name in own})

    def check(self, blobs: Mapping[str, bytes]) -> None:
        """Raises unless every service accepts `blobs`, with the bundled content for any other name."""
        given = {name: self._decode(name, blob) for name, blob in blobs.items()}
        content = _Decoded(self.names, given, lambda name: self._decode(name, self.blob(name)))
        for check in self._checks:
            check(content)

    async def check_stored(self, store: Store, name: str, blob: bytes) -> None:
        """Raises if this content would change the meaning of what its service has stored."""
        if (check := self._stored_checks[name]) is not None:
            await check(store, name, self._decode(name, blob))

    async def check_project_against(self, store: Store) -> None:
        """A project's own files come into force at a start, with no publish that could check them."""
        for name in self.names:
            if project_folder(name) and not await ContentStore(store.redis).published(name):
                await self.check_stored(store, name, self.blob(name))

    async def publish(
        self,
        store: ContentStore,
        name: str,
        path: Path,
        *,
        by: str,
        why: str = "",
        cause: str = "",
        seen: int | None = None,
    ) -> Revision | None:
        """None if these very files are current already."""
        _check_notes(by, why)
        blob, files = self.blob(name, path), msgspec.json.encode(read_files(path))

        async def propose(history: list[Revision]) -> Revision | None:
            _check_seen(name, history, seen)
            await self.check_change(store, name, blob)
            digest, files_digest, stack = await store.put(blob), await store.put(files), in_force(history)
            if stack and stack[-1].files == files_digest and await store.published(name) == digest:
                return None
            return Revision(
                action="publish",
                content=digest,
                files=files_digest,
                depth=len(stack) + 1,
                by=by,
                why=why,
                cause=cause,
            )

        return await store.revise(name, propose)

    async def roll_back(
        self,
        store: ContentStore,
        name: str,
        steps: int | None = 1,
        *,
        by: str,
        why: str = "",
        cause: str = "",
        seen: int | None = None,
    ) -> Revision:
        """Take back the last `steps` publishes that are in force, or with None, all of them."""
        self.folder(name)
        _check_notes(by, why)

        async def propose(history: list[Revision]) -> Revision:
            _check_seen(name, history, seen)
            target = await self.rollback_target(store, name, history, steps)
            digest, files, depth = (target.content, target.files, target.depth) if target else (None, None, 0)
            return Revision(
                action="rollback", content=digest, files=files, depth=depth, by=by, why=why, cause=cause
            )

        revision = await store.revise(name, propose)
        assert revision is not None
        return revision

    async def rollback_target(
        self, store: ContentStore, name: str, history: list[Revision], steps: int | None
    ) -> Revision | None:
        """The publish that would be in force again, or None for the bundled files. It is checked."""
        stack = in_force(history)
        if not stack:
            raise RunebusError(f"{name} has no publish to roll back")
        if steps is not None and not 1 <= steps <= len(stack):
            raise RunebusError(f"{name} can be rolled back by 1 to {len(stack)} steps, not {steps}")
        target = None if steps is None or steps == len(stack) else stack[-steps - 1]
        digest = target and target.content
        await self.check_change(store, name, await store.get(digest) if digest else self.blob(name))
        return target

    async def check_seen(self, store: ContentStore, name: str, seen: int | None) -> None:
        """`seen` is the latest revision that whoever makes a change knows of."""
        self.folder(name)
        _check_seen(name, await store.history(name), seen)

    async def files(self, store: ContentStore, name: str, number: int | None = None) -> dict[str, str]:
        """The files that are current, or that were after revision `number`."""
        self.folder(name)
        history = await store.history(name)
        if number is not None and not 1 <= number <= len(history):
            raise RunebusError(f"{name} has no revision {number}; it has {len(history)}")
        return await self.files_of(store, name, history[(number or 0) - 1] if history else None)

    async def files_at(self, store: ContentStore, name: str, number: int | None) -> dict[str, str]:
        """As `files`, with 0 for the bundled ones."""
        return await (self.files_of(store, name, None) if number == 0 else self.files(store, name, number))

    async def files_of(self, store: ContentStore, name: str, revision: Revision | None) -> dict[str, str]:
        folder = self.folder(name)
        if revision is None or (digest := revision.files) is None:
            return installed_files(name, folder)
        return msgspec.json.decode(await store.get(digest), type=dict[str, str])

    async def check_change(self, store: ContentStore, name: str, blob: bytes) -> None:
        blobs = {name: blob}
        for other in self.names:
            if other != name and (digest := await store.published(other)):
                try:
                    self._decode(other, published := await store.get(digest))
                except RunebusError as error:
                    # Or two names that an upgrade has broken would each block the other's repair.
                    log.warning("checking against the bundled content instead", name=other, cause=str(error))
                else:
                    blobs[other] = published
        self.check(blobs)

    def _decode(self, name: str, blob: bytes) -> Any:
        """Workers read the blob and not the files, so that is what must be checked."""
        try:
            return msgspec.json.decode(blob, type=self._folders[name].type)
        except msgspec.DecodeError as error:
            raise RunebusError(f"{name}'s content doesn't fit the installed rules: {error}") from None


def _check_seen(name: str, history: list[Revision], seen: int | None) -> None:
    if seen not in (None, len(history)):
        raise RunebusError(f"somebody has changed {name}'s content since you looked; look at it again")


def _check_notes(by: str, why: str) -> None:
    if not by.strip():
        raise RunebusError("`by` must name whoever makes the change")
    for name, note in (("by", by), ("why", why)):
        if len(note) > MAX_NOTE_CHARS or not note.isprintable():
            raise RunebusError(f"`{name}` must be one line of at most {MAX_NOTE_CHARS} printable characters")
