"""`runebus up --reload`: runs the server in a child process, and starts it again when its files change.

This process imports no game, so it outlives a syntax error in one.
"""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from sysconfig import get_path

import watchfiles

from runebus.archive.storage.location import default_data_folder
from runebus.cli import project
from runebus.cli.flags.store import StoreFlags
from runebus.cli.serving.child_process import start_runebus, stop_runebus
from runebus.host import games, services
from runebus.host.content.project import project_root
from runebus.store.embedded.server import embedded_server
from runebus.tasks import cancel_all

QUIET_MS = 200
# Not any file, or a log that is written beside a game would restart it for ever.
_SOURCE = re.compile(
    r"\.(py|toml|json|md|html|css|m?js|wasm|svg|png|jpe?g|webp|gif|ico|woff2?|mp3|ogg|wav)$", re.IGNORECASE
)


def run_reloading(store: StoreFlags, site: Path | None) -> None:
    data = (store.data or default_data_folder()).expanduser().resolve()
    sources = _Sources(site, data)
    # As one more user of the embedded server, we keep it running from one child to the next.
    with (
        suppress(KeyboardInterrupt, asyncio.CancelledError),
        nullcontext() if store.redis else embedded_server(data),
    ):
        _say(f"watching {', '.join(map(os.path.relpath, sources.roots)) or 'nothing'}")
        if (file := project.project_file()) and not any(_packages_in(file.resolve().parent)):
            _say("no game is installed from this folder, so its code isn't watched; run `pip install -e .`")
        asyncio.run(_Reloader(sources).run())


class _Sources:
    """The packages of games and services that are installed as editable, and the project's other files."""

    def __init__(self, site: Path | None, data: Path) -> None:
        others = (
            path.expanduser().resolve() for path in (site, project_root(), project.project_file()) if path
        )
        self.roots = sorted({*_packages_in(Path("/")), *others})
        self._data = data

    async def change(self) -> str:
        """Waits for one. A root is also watched from outside, since editors and builds replace it."""
        outside = {root.parent for root in self.roots if root.parent.is_dir()}
        inside = {root for root in self.roots if root.is_dir()}
        watches = [asyncio.create_task(self._first(*each)) for each in ((outside, False), (inside, True))]
        try:
            return await next(asyncio.as_completed(watches))
        finally:
            await cancel_all(watches)

    async def _first(self, folders: set[Path], recursive: bool) -> str:
        if folders:
            async for changes in watchfiles.awatch(
                *folders,
                watch_filter=self._matters,
                step=QUIET_MS,
                recursive=recursive,
                ignore_permission_denied=True,
            ):
                return min(path for _, path in changes)
        never: asyncio.Future[str] = asyncio.Future()
        return await never

    def _matters(self, change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        within = (path.relative_to(root).parts for root in self.roots if path.is_relative_to(root))
        is_shown = any(not any(part.startswith(".") for part in parts) for parts in within)
        is_source = path in self.roots or _SOURCE.search(name) is not None
        return is_shown and is_source and not path.is_relative_to(self._data)


def _packages_in(folder: Path) -> list[Path]:
    """A game of one module has its folders beside it, so then it is all of its folder."""
    entries = (entry for group in (games.GROUP, services.GROUP) for entry in entry_points(group=group))
    specs = (find_spec(name) for name in {entry.module.partition(".")[0] for entry in entries})
    found = [
        Path(place).resolve()
        for spec in specs
        if spec is not None
        for place in spec.submodule_search_locations or [str(Path(spec.origin or "").parent)]
    ]
    copies = Path(get_path("purelib")).resolve()
    return [path for path in found if path.is_relative_to(folder) and not path.is_relative_to(copies)]


class _Reloader:
    def __init__(self, sources: _Sources) -> None:
        self._sources = sources
        self._port: str | None = None

    async def run(self) -> None:
        task = asyncio.current_task()
        assert task is not None
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        # Each child reads runebus.toml afresh.
        variables = {name: value for name, value in os.environ.items() if name not in project.FROM_FILE}
        variables["RUNEBUS_RELOAD"] = "false"
        while True:
            change = asyncio.create_task(self._sources.change())
            child = await start_runebus(_words(sys.argv[1:], self._port), variables)
            relay = asyncio.create_task(self._relay(child))
            try:
                _say(f"{Path(await change).name} has changed; restarting")
            finally:
                await cancel_all([relay])
                await stop_runebus(child)

    async def _relay(self, child: asyncio.subprocess.Process) -> None:
        assert child.stdout is not None
        while line := (await child.stdout.readline()).decode(errors="replace"):
            if found := re.match(r"ready .* http=\S+:([0-9]+)", line):
                self._port = found[1]
            print(line, end="", flush=True)
        _say("the server has stopped, and will start again at the next change")


def _words(given: Sequence[str], port: str | None) -> list[str]:
    """The child's arguments. Open pages come back to their port, so it is kept even after --port 0."""
    words = [word for word in given if word.partition("=")[0] != "--reload"]
    if port is None:
        return words
    others = (word for before, word in zip(["", *words], words, strict=False) if before != "--port")
    return [*(word for word in others if word.partition("=")[0] != "--port"), f"--port={port}"]


def _say(text: str) -> None:
    print(f"runebus: {text}", file=sys.stderr, flush=True)
