"""Runs one service in a child process, for work that would hold up the players' event loop."""

import asyncio
import itertools
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

import structlog

from runebus.environment import environment_with
from runebus.errors import RunebusError
from runebus.store.retries import back_off
from runebus.tasks import cancel_all

NICENESS = 5
STOP_SECONDS = 10

log = structlog.get_logger()


class ChildProcess:
    """`variables` replace the `RUNEBUS_*` ones. Unlike arguments, other users can't read them."""

    def __init__(self, service: str, variables: Mapping[str, object]) -> None:
        self.is_ready = False
        self.launched: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._service = service
        self._environment = environment_with(variables)
        self._first_start: asyncio.Future[bool] = asyncio.get_running_loop().create_future()

    async def until_ready(self) -> None:
        if not await self._first_start:
            raise RunebusError(f"the {self._service} service didn't start")

    async def keep(self) -> None:
        for stops in itertools.count(1):
            status = await self._run()
            log.error("a service has stopped; starting it again", service=self._service, status=status)
            await back_off(stops)

    async def _run(self) -> int:
        child = await start_runebus(["serve", self._service], self._environment, NICENESS)
        assert child.stdout is not None
        if not self.launched.done():
            self.launched.set_result(None)
        try:
            self.is_ready = (await child.stdout.readline()).startswith(b"ready")
            if not self._first_start.done():
                self._first_start.set_result(self.is_ready)
            await child.stdout.read()
            return await child.wait()
        finally:
            self.is_ready = False
            await stop_runebus(child)


async def start_runebus(
    words: Sequence[str], environment: Mapping[str, str], niceness: int = 0
) -> asyncio.subprocess.Process:
    """Run a command that ends when this process does, however that happens. Its output is a pipe."""
    command, pipe = (sys.executable, "-P", "-m", __name__, str(niceness), *words), asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, env=environment)


async def stop_runebus(child: asyncio.subprocess.Process) -> None:
    assert child.stdin is not None
    child.stdin.close()
    try:
        async with asyncio.timeout(STOP_SECONDS):
            await asyncio.shield(child.wait())
    except TimeoutError:
        with suppress(ProcessLookupError):
            child.kill()


@asynccontextmanager
async def in_child_process(service: str, variables: Mapping[str, object]) -> AsyncIterator[ChildProcess]:
    process = ChildProcess(service, variables)
    keeper = asyncio.create_task(process.keep())
    try:
        # It loads its modules while we load ours.
        await asyncio.wait([keeper, process.launched], return_when=asyncio.FIRST_COMPLETED)
        if keeper.done():
            raise RunebusError(f"can't start the {service} service: {keeper.exception()}")
        yield process
    finally:
        await cancel_all([keeper])


def _stop_with_parent() -> None:
    """Our input ends when the parent closes it, or dies."""
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    threading.Event().wait(STOP_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    from runebus.cli.main import main

    # Ctrl-C is the parent's to act on.
    os.setpgid(0, 0)
    os.nice(int(sys.argv.pop(1)))
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    main()
