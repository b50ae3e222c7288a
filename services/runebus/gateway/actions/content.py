"""Publishing content, and rolling it back."""

import pickle
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple, TypeAlias, TypeVar

import cloudpickle
from msgspec import Meta

from runebus.bus.content.store import ContentStore, Revision, in_force
from runebus.errors import RunebusError
from runebus.extension.actions import Action, ActionContext, Done, Fields, Plan
from runebus.extension.store import Store
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.comparing import changed_files, differences
from runebus.host.content.folder import MAX_CONTENT_FILES, read_files
from runebus.host.content.text import FileError

F = TypeVar("F", bound=Fields)
T = TypeVar("T")

ABOUT = "content"
# Its sort of work, in the worker processes.
WORK = "content"

# The number of the latest revision when the operator looked, so that they don't undo a change unseen.
Seen = Annotated[int | None, Meta(extra={"input": "hidden"})]


class NewFiles(Fields, frozen=True):
    files: Annotated[
        dict[str, bytes],
        Meta(
            title="Folder",
            description="The whole of the content.",
            max_length=MAX_CONTENT_FILES,
            extra={"input": "folder"},
        ),
    ]
    seen: Seen = None


class Steps(Fields, frozen=True):
    """With no `steps`, all of them."""

    steps: Annotated[int | None, Meta(title="Go back to")] = None
    seen: Seen = None


class _Order(NamedTuple):
    """As much of an action's context as a worker needs."""

    name: str
    by: str
    why: str
    cause: str

    @property
    def notes(self) -> dict[str, str]:
        return {"by": self.by, "why": self.why, "cause": self.cause}


Step: TypeAlias = Callable[[Catalogue, Store, _Order, F], Awaitable[T]]


@contextmanager
def _folder_of(files: Mapping[str, bytes]) -> Iterator[Path]:
    """They are read from a folder as the command line's are, so that both take and refuse the same."""
    with TemporaryDirectory() as name:
        root = Path(name)
        for path, data in files.items():
            if not path.isprintable() or any(part[:1] in ("", ".") for part in path.split("/")):
                raise RunebusError(f"{path[:200]!r} is not the name of a content file")
            try:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(data)
            except OSError as error:
                raise FileError(Path(path[:200]), error.strerror or str(error)) from None
        try:
            yield root
        except FileError as error:
            raise RunebusError(str(error).replace(f"{name}/", "").replace(name, "the folder")) from None


def _plan(text: str, old: Mapping[str, str], new: Mapping[str, str]) -> Plan:
    changes = f"This changes {', '.join(changed_files(old, new)) or 'no file'}."
    return Plan(f"{text} {changes} Running matches keep what they began with.", details=differences(old, new))


def _made_before(order: _Order, history: list[Revision]) -> Revision | None:
    return next((each for each in history if each.cause == order.cause), None)


def _done(name: str, revision: Revision | None) -> Done:
    if revision is None:
        return Done(f"These files of {name}'s were current already.")
    deed = "published" if revision.action == "publish" else "rolled back"
    return Done(f"The content of {name} is {deed}, as revision {revision.number}.", revision)


async def _preview_publish(catalogue: Catalogue, streams: Store, order: _Order, new: NewFiles) -> Plan:
    name, store = order.name, ContentStore(streams.redis)
    await catalogue.check_seen(store, name, new.seen)
    with _folder_of(new.files) as folder:
        blob, files = catalogue.blob(name, folder), read_files(folder)
        await catalogue.check_change(store, name, blob)
    await catalogue.check_stored(streams, name, blob)
    return _plan(f"These files will be {name}'s content at once.", await catalogue.files(store, name), files)


async def _publish(catalogue: Catalogue, streams: Store, order: _Order, new: NewFiles) -> Done:
    name, store = order.name, ContentStore(streams.redis)
    if (revision := _made_before(order, await store.history(name))) is None:
        with _folder_of(new.files) as folder:
            revision = await catalogue.publish(store, name, folder, seen=new.seen, **order.notes)
    return _done(name, revision)


async def _preview_rollback(catalogue: Catalogue, streams: Store, order: _Order, back: Steps) -> Plan:
    name, store = order.name, ContentStore(streams.redis)
    await catalogue.check_seen(store, name, back.seen)
    target = await catalogue.rollback_target(store, name, await store.history(name), back.steps)
    digest = target and target.content
    await catalogue.check_stored(streams, name, await store.get(digest) if digest else catalogue.blob(name))
    old, new = await catalogue.files(store, name), await catalogue.files_of(store, name, target)
    return _plan(f"The content of {name} will go back to {_called(target)} at once.", old, new)


async def _roll_back(catalogue: Catalogue, streams: Store, order: _Order, back: Steps) -> Done:
    name, store = order.name, ContentStore(streams.redis)
    if (revision := _made_before(order, await store.history(name))) is None:
        revision = await catalogue.roll_back(store, name, back.steps, seen=back.seen, **order.notes)
    return _done(name, revision)


async def _targets(context: ActionContext) -> dict[int, str]:
    stack = in_force(await ContentStore(context.store.redis).history(context.subject))
    earlier = [*reversed(stack[:-1]), None] if stack else []
    return {steps: _called(each).capitalize() for steps, each in enumerate(earlier, 1)}


async def _has_published(context: ActionContext) -> bool:
    return bool(await _targets(context))


def _called(revision: Revision | None) -> str:
    return "the bundled files" if revision is None else f"revision {revision.number}"


def _bound(
    step: Step[F, T], catalogue: Catalogue, in_worker: bool
) -> Callable[[ActionContext, F], Awaitable[T]]:
    async def run(context: ActionContext, fields: F) -> T:
        order = _Order(context.subject, context.by.removeprefix("operator."), context.reason, context.cause)
        if not in_worker:
            return await step(catalogue, context.store, order, fields)
        # Unlike pickle, cloudpickle takes the lambdas of a service's checks.
        packed = cloudpickle.dumps(catalogue)
        return await context.store.in_worker(WORK, _in_worker, step, packed, order, fields)

    return run


async def _in_worker(store: Store, step: Step[F, T], catalogue: bytes, order: _Order, fields: F) -> T:
    return await step(pickle.loads(catalogue), store, order, fields)


def publish_action(catalogue: Catalogue, *, in_worker: bool = False) -> Action[NewFiles]:
    """A process that serves moves leaves the reading and checking of content to a worker."""
    return Action(
        "publish_content",
        "Publish",
        about=ABOUT,
        fields=NewFiles,
        preview=_bound(_preview_publish, catalogue, in_worker),
        perform=_bound(_publish, catalogue, in_worker),
        # The content's own history has them.
        private=["files"],
    )


def rollback_action(catalogue: Catalogue, *, in_worker: bool = False) -> Action[Steps]:
    return Action(
        "roll_back_content",
        "Roll back",
        about=ABOUT,
        fields=Steps,
        preview=_bound(_preview_rollback, catalogue, in_worker),
        perform=_bound(_roll_back, catalogue, in_worker),
        choices={"steps": _targets},
        offered=_has_published,
    )
