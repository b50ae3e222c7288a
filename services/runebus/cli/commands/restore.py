import asyncio
from pathlib import Path

from runebus.archive.backup.restore import check_backup, restore_backup
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.backups import say_summary
from runebus.cli.output.progress import showing_stages

GROUP = "Operate"


def restore(
    file: Path, /, *, check: bool = False, json: bool = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Put a backup into an empty store, with a new archive. Start no service until it has finished.

    Parameters
    ----------
    file
        What `runebus backup` wrote.
    check
        Only verify the file. This needs no store.
    json
        Print the summary as JSON.
    """
    with showing_stages() as progress:
        if check:
            summary = asyncio.run(check_backup(file, progress))[1]
        else:
            summary = run(store, lambda bus: restore_backup(bus, file, progress), restoring=True)
    say_summary("Checked" if check else "Restored", file, summary, json)
