import asyncio
import sys
import threading

from runebus.cli.output.printing import say
from runebus.host.content.text import read_line
from runebus_contracts.limits import MAX_COMMAND_BYTES
from runebus_domain.kernel.text import Text


class Keyboard:
    """Reads lines without blocking the event loop, which may be running a worker."""

    def __init__(self) -> None:
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._wanted = threading.Semaphore(0)
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(),), daemon=True).start()

    async def ask(self, prompt: Text) -> str:
        """Raises EOFError when the input has ended."""
        say(prompt, end="")
        self._wanted.release()
        line = await self._lines.get()
        if line is None:
            say()
            raise EOFError
        if not sys.stdin.isatty():
            say(line)
        return line

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        while self._wanted.acquire():
            line = read_line(MAX_COMMAND_BYTES)
            if loop.is_closed():
                return
            loop.call_soon_threadsafe(self._lines.put_nowait, line and line.strip())
