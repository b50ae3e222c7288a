import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from runebus.archive.backup.parts import BackupSummary
from runebus.archive.backup.restore import check_backup
from runebus.archive.backup.take import PAUSE_SECONDS, take_backup
from runebus.bus.job import Bus
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.backups import say_summary
from runebus.cli.output.progress import showing_stages
from runebus.errors import RunebusError

GROUP = "Operate"


def backup(
    file: Path,
    /,
    *,
    pause_seconds: Annotated[
        float, Parameter(env_var="RUNEBUS_PAUSE_SECONDS", validator=validators.Number(gte=0.01, lte=60))
    ] = PAUSE_SECONDS,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Write the whole store and its archive to one file, as they are at one moment. Play can go on.

    Parameters
    ----------
    file
        The file to make. It holds every secret, and only you can read it.
    pause_seconds
        The longest that writes may be held up at a time, while the last changes are copied.
    json
        Print the summary as JSON.
    """

    async def work(bus: Bus) -> BackupSummary:
        with showing_stages() as progress:
            if not (await take_backup(bus, file, progress, pause_seconds)).keys:
                await asyncio.to_thread(file.unlink)
                raise RunebusError("the store is empty, so there is no backup; check --redis or --data")
            return (await check_backup(file, progress))[1]

    say_summary("Wrote", file, run(store, work), json)
