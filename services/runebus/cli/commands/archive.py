import re
from dataclasses import replace
from pathlib import Path

import msgspec
from cyclopts import App

from runebus.analytics.tables.editions import Tables, branch_of, other_branches, unknown_part
from runebus.archive.archiver.logs import forget_reader
from runebus.archive.inventory import every_partition, verify
from runebus.archive.moving import move_archive
from runebus.archive.pruning import Unused, delete_unused, unused_files
from runebus.archive.status import archive_status
from runebus.archive.storage.durable import durable_file
from runebus.archive.storage.location import archive_of, location_of
from runebus.bus.cursor import START
from runebus.bus.job import Bus
from runebus.bus.streams.log import read_log
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.cli.output.progress import showing_stages
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment
from runebus.matches.match_file import SUFFIX, export_match
from runebus.store.connection import id_before, order_of
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition

GROUP = "Operate"

archive = App(help="See what has left Redis, check it, and take a match or a log out.")


@archive.command
def status(*, check: bool = False, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> int:
    """Show what is archived and what is still in Redis.

    Parameters
    ----------
    check
        Exit 1 if there is a warning.
    json
        Print one object, with each reader's cursor too.
    """
    found = run(store, lambda bus: archive_status(bus.redis))
    if json:
        say_json(found)
    else:
        say(f"Archive: {found.url or 'none yet'}")
        rows = [
            (
                each.partition,
                *map("{:,}".format, (each.log_entries, each.log_files, each.streams_waiting)),
                *map("{:,}".format, (each.streams_resting, each.streams_archived, each.returns)),
                min(((order_of(at), name) for name, at in each.readers.items()), default=(0, ""))[1],
            )
            for each in found.partitions
        ]
        streams = ("Ended", "May rest", "Archived", "Returns")
        say_table(("Partition", "Log in Redis", "Log files", *streams, "Slowest reader"), rows)
        for warning in found.warnings:
            say(f"Warning: {warning}")
    return 1 if check and found.warnings else 0


@archive.command(name="verify")
def verify_files(*, json: bool = False, store: StoreFlags = DEFAULT_STORE) -> int:
    """Read every file that the store needs, and name those that are missing or damaged. Exits 1 if any are.

    Parameters
    ----------
    json
        Print one object.
    """

    async def work(bus: Bus) -> tuple[int, list[str]]:
        if await location_of(bus.redis) is None:
            return 0, []
        with showing_stages() as progress:
            return await verify(bus.redis, await archive_of(bus.redis), progress)

    count, faults = run(store, work)
    if json:
        say_json({"ok": not faults, "files": count, "faults": faults})
    else:
        say("\n".join([*faults, f"Files: {count:,}. Missing or damaged: {len(faults):,}."]))
    return 1 if faults else 0


@archive.command
def prune(
    *, delete: bool = False, only_copy: bool = False, json: bool = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """List the files that the store doesn't use, such as those of an archiver that was killed.

    Parameters
    ----------
    delete
        Delete them. It refuses if the archive shows that another copy of this store may need them.
    only_copy
        No other copy of this store uses the archive, so delete even files that this one has no record of.
    json
        Print one object.
    """

    unused = run(store, lambda bus: prune_archive(bus, delete=delete, only_copy=only_copy))
    names, size = [file.name for file in unused.files], sum(file.size for file in unused.files)
    if json:
        say_json({"deleted": delete, "files": names, "bytes": size, "foreign": unused.foreign})
        return
    say("\n".join([*names, f"{'Deleted' if delete else 'Unused'} files: {len(names):,}. Bytes: {size:,}."]))
    if unused.foreign and not only_copy:
        say(f"Warning: {unused.refusal()}")


@archive.command
def export(
    match: str,
    /,
    *,
    output: Path | None = None,
    overwrite: bool = False,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Write a match to one file, which `runebus replay FILE` replays with no server.

    Parameters
    ----------
    match
        Its id, live or archived. A running match's file holds its secrets.
    output
        The file to write. By default, the match's id and .runebus.
    overwrite
        Replace the file if it exists.
    json
        Print the file's name and the match's last version as JSON.
    """
    data, version = run(store, lambda bus: export_match(bus.redis, match))
    path = output or Path(match + SUFFIX)
    try:
        if path.exists() and not path.is_file():
            raise RunebusError(f"{path} is not a plain file")
        if path.exists() and not overwrite:
            raise RunebusError(f"{path} exists; --overwrite replaces it")
        with durable_file(path) as file:
            file.write(data)
    except OSError as error:
        raise RunebusError(f"can't write {path}: {error.strerror}") from None
    if json:
        say_json({"file": str(path), "stream": match, "version": version})
    else:
        say(str(path))


@archive.command
def log(
    partition: str, /, *, first: str = START, last: str | None = None, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Print a partition's log as JSON Lines, from the archive and on into Redis. It holds live secrets.

    Parameters
    ----------
    partition
        As in match.0.
    first
        The id of the first entry to print.
    last
        The id of the last.
    """
    after, end = id_before(_entry_id(first)), last and order_of(_entry_id(last))

    async def work(bus: Bus) -> None:
        async for entry, fields in read_log(bus.redis, await _partition(bus, partition), after):
            if end and order_of(entry) > end:
                return
            texts = {name: fields[name.encode()].decode() for name in ("stream", "types")}
            say_json({"id": entry.decode(), **texts, "record": msgspec.Raw(fields[b"json"])})

    run(store, work)


@archive.command
def caught_up(partition: str, group: str, /, *, store: StoreFlags = DEFAULT_STORE) -> None:
    """Clear the warning about a consumer group that was left behind.

    Parameters
    ----------
    partition
        As in match.0.
    group
        The group's name.
    """

    async def work(bus: Bus) -> None:
        if not await bus.redis.hdel(ArchiveKeys(await _partition(bus, partition)).overtaken, group):
            raise RunebusError(f"no group called {group!r} was left behind on {partition}")

    run(store, work)


@archive.command
def forget(reader: str, /, *, store: StoreFlags = DEFAULT_STORE) -> None:
    """Stop keeping logs in Redis for a reader that you no longer run. If it returns, it reads the archive.

    Parameters
    ----------
    reader
        As `runebus archive status` names it, such as analytics.match.
    """
    run(store, lambda bus: forget_reader(bus.redis, reader))


@archive.command
def move(url: str, /, *, store: StoreFlags = DEFAULT_STORE) -> None:
    """Copy the archive to another place, check every file there, and point the store at it.

    Parameters
    ----------
    url
        A folder, or s3://bucket/prefix. Files that you have already copied there are only checked.
    """
    with showing_stages() as progress:
        storage = run(replace(store, archive=None), lambda bus: move_archive(bus.redis, url, progress))
    say(f"Archive: {storage.url}")


async def prune_archive(bus: Bus, *, delete: bool, only_copy: bool = False) -> Unused:
    if await location_of(bus.redis) is None:
        return Unused([], [])
    tables = Tables(find_deployment(), await bus.storage(), await branch_of(bus.redis))
    history = await unused_files(bus.redis, tables.storage)
    # The tables show another copy's records long before its archiver does.
    branches, unknown = await other_branches(tables), await unknown_part(bus.redis, tables)
    foreign = [file.name for file in (*branches, unknown) if file is not None]
    unused = Unused(history.files + branches, history.foreign + foreign)
    if delete:
        await delete_unused(bus.redis, tables.storage, unused, only_copy=only_copy)
    return unused


async def _partition(bus: Bus, name: str) -> Partition:
    known = {str(partition): partition for partition in await every_partition(bus.redis)}
    if name not in known:
        raise RunebusError(f"there is no partition {name!r}; there are: {', '.join(known) or 'none'}")
    return known[name]


def _entry_id(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,19}(-[0-9]{1,19})?", text):
        raise RunebusError(f"{text!r} is not an entry id, as in 1798165601000-0")
    return text
