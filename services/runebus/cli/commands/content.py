from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from runebus.bus.content.store import ContentStore, Revision
from runebus.bus.job import Bus
from runebus.cli import context
from runebus.cli.flags.common import By, Json, Why, who
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.cli.running import running_deployment
from runebus.errors import RunebusError
from runebus.gateway.actions.content import NewFiles, Steps, publish_action, rollback_action
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.comparing import changed_files, differences
from runebus.host.content.exporting import write_files
from runebus.host.content.folder import read_files
from runebus.host.content.loading import installed_files
from runebus.host.content.project import check_project_root, project_folder
from runebus.host.deployment import find_deployment
from runebus_domain.kernel.content import content_hash

GROUP = "Run"

content = App(help="Check, publish and roll back the data of games and services.")

Name = Annotated[str, Parameter(help="Whose content: a game's name, or another that `status` lists.")]


@content.command
def check(name: str | None = None, folder: Path | None = None, /, *, json: Json = False) -> None:
    """Check content, and that it fits the other bundled content. Needs no Redis.

    Parameters
    ----------
    name
        Whose content. By default, everyone's.
    folder
        A changed copy. By default, the bundled files.
    """
    catalogue = _catalogue()
    names = catalogue.names if name is None else [name]
    blobs = {each: catalogue.blob(each, folder or catalogue.folder(each).path) for each in names}
    if folder is None:
        check_project_root({*catalogue.names, *find_deployment().without})
        blobs |= {each: catalogue.blob(each) for each in names if project_folder(each)}
    catalogue.check(blobs)
    for each, blob in blobs.items():
        if json:
            say_json({"name": each, "ok": True, "content": content_hash(blob)})
        else:
            say(f"{each}: ok ({_short(content_hash(blob))})")


@content.command
def export(
    name: Name,
    folder: Path,
    /,
    *,
    bundled: bool = False,
    revision: int | None = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Write the current files into a new folder, to edit.

    Parameters
    ----------
    folder
        A new or empty folder.
    bundled
        The installed files instead. Needs no Redis.
    revision
        The files as they were after this revision instead.
    """
    if bundled and revision is not None:
        raise RunebusError("give --bundled or --revision, not both")
    catalogue = _catalogue()
    installed = catalogue.folder(name)
    if bundled:
        files = installed_files(name, installed)
    else:
        files = run(store, lambda bus: catalogue.files(ContentStore(bus.redis), name, revision))
    write_files(folder, files)
    if json:
        say_json({"name": name, "files": list(files)})
    else:
        say(f"Wrote {name}'s content to {folder} (files: {len(files):,})")


@content.command
def publish(
    name: Name,
    folder: Path,
    /,
    *,
    why: Why = "",
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Check a folder and make it current. New matches use it at once; running ones keep their own.

    Parameters
    ----------
    folder
        The whole of the content, as `export` writes it.
    """
    catalogue = _catalogue()
    # So that an error names the file where it is.
    catalogue.blob(name, folder)
    files = NewFiles({path: text.encode() for path, text in read_files(folder).items()})
    action = publish_action(catalogue)
    revision = context.run(store, lambda cli: cli.act(action, name, files, by=who(by), why=why)).data
    _say_change(name, revision, json)


@content.command
def rollback(
    name: Name,
    /,
    *,
    steps: int | None = None,
    bundled: bool = False,
    why: Why = "",
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Take back the last publish. Each rollback goes one further, down to the bundled content.

    Parameters
    ----------
    steps
        Take back this many at once.
    bundled
        Take back all of them.
    """
    if bundled and steps is not None:
        raise RunebusError("give --bundled or --steps, not both")
    action, back = rollback_action(_catalogue()), Steps(1 if steps is None and not bundled else steps)
    revision = context.run(store, lambda cli: cli.act(action, name, back, by=who(by), why=why)).data
    _say_change(name, revision, json)


@content.command
def compare(
    name: Name,
    old: int = 0,
    new: int | None = None,
    /,
    *,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Show what differs between two revisions.

    Parameters
    ----------
    old
        A revision, or 0 for the bundled files.
    new
        By default, what is current.
    """

    async def work(bus: Bus) -> list[dict[str, str]]:
        return [await _catalogue().files_at(ContentStore(bus.redis), name, each) for each in (old, new)]

    before, after = run(store, work)
    if json:
        say_json({"files": changed_files(before, after), "diff": differences(before, after)})
    else:
        say(differences(before, after) or "They are the same.")


@content.command
def history(name: Name, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Every publish and rollback, oldest first."""
    _catalogue().folder(name)
    revisions = run(store, lambda bus: ContentStore(bus.redis).history(name))
    if json:
        for revision in revisions:
            say_json(revision)
    elif revisions:
        rows = [[str(each.number), each.action, _short(each.content), *_notes(each)] for each in revisions]
        say_table(["Revision", "Action", "Content", "When", "By", "Why"], rows)
    else:
        say(f"Nothing has been published for {name}: it uses its bundled content.")


@content.command
def status(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """What is current under each name, and its last change."""

    async def work(bus: Bus) -> list[tuple[str, str | None, Revision | None]]:
        contents = ContentStore(bus.redis)
        names = Catalogue(list((await running_deployment(bus)).services.values())).names
        return [
            (name, await contents.published(name), next(reversed(await contents.history(name)), None))
            for name in names
        ]

    found = run(store, work)
    if json:
        for name, digest, last in found:
            say_json({"name": name, "content": digest, "revision": last})
    else:
        rows = [
            [name, _short(digest), *([str(last.number), *_notes(last)] if last else [""] * 4)]
            for name, digest, last in found
        ]
        say_table(["Name", "Content", "Revision", "When", "By", "Why"], rows)


def _catalogue() -> Catalogue:
    return Catalogue(list(find_deployment().services.values()))


def _short(digest: str | None) -> str:
    return "bundled" if digest is None else digest[:12]


def _notes(revision: Revision) -> list[str]:
    return [moment(revision.at), revision.by, revision.why]


def _say_change(name: str, revision: Revision | None, json: bool) -> None:
    if json:
        say_json({"name": name, "changed": revision is not None, "revision": revision})
    elif revision is None:
        say(f"{name}: these files are current already")
    else:
        say(f"{name}: {revision.action}, revision {revision.number}. Current: {_short(revision.content)}")
