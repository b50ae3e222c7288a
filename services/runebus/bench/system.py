"""A deployment of its own for a benchmark: every service, on a new data directory that is deleted after."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from runebus.archive.storage.location import default_data_folder
from runebus.bench.workloads import Endpoints
from runebus.environment import environment_with
from runebus.errors import RunebusError
from runebus.store.embedded.server import embedded_server

# With few matches, one player moves far faster than any person.
NO_RATE_LIMIT = ("--rate", "1000000")


class BenchSystem(NamedTuple):
    """`pids` are of the processes that were started: the `server`, and perhaps a `gateway`."""

    deployment: Endpoints
    pids: dict[str, int]


def trial_folder() -> tempfile.TemporaryDirectory[str]:
    # Beside the user's own data, since /tmp may be in memory, where a sync costs nothing.
    beside = default_data_folder().parent
    beside.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="runebus-bench-", dir=beside)


@contextmanager
def trial_deployment(services: Sequence[str]) -> Iterator[BenchSystem]:
    """`services` share a process, and the gateway has its own. Given none, it runs `runebus up`."""
    commands = (
        {"server": ("serve", *services), "gateway": ("serve", "gateway")} if services else {"server": ("up",)}
    )
    with ExitStack() as stack:
        data = stack.enter_context(trial_folder())
        url, pids = stack.enter_context(embedded_server(Path(data))), {}
        for name, command in commands.items():
            started = runebus_process(*command, "--data", data, "--port", "0", *NO_RATE_LIMIT)
            pids[name], ready = stack.enter_context(started)
        yield BenchSystem(Endpoints(url, ready["http"]), pids)


@contextmanager
def runebus_process(
    *arguments: object, python: Path | str = sys.executable
) -> Iterator[tuple[int, dict[str, str]]]:
    """Gives its id, and the words of its `ready` line. No variable of ours reaches it."""
    command = [str(python), "-P", "-m", "runebus", *map(str, arguments), "--log-level", "warning"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=environment_with({}), start_new_session=True
    ) as process:
        try:
            assert process.stdout is not None
            if not (line := process.stdout.readline()).startswith("ready"):
                raise RunebusError(f"`runebus {arguments[0]}` didn't start")
            yield process.pid, dict(re.findall(r"(\w+)=(\S+)", line))
        finally:
            process.terminate()
