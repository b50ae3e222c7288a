import asyncio
import sys
import threading
from collections.abc import Awaitable, Callable

from runebus.cli.output.printing import say
from runebus.host.content.text import read_line
from runebus_contracts.limits import MAX_COMMAND_BYTES
from runebus_domain.kernel.text import Text


class Keyboard:
    """Reads lines without blocking the event loop, which may be running a worker."""

    def __init__(self) -> None:
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._wanted = threading.Semaphore(0)
        # Stays true if a question is cancelled, so that the next one gets that line and reads no other.
        self._is_reading = False
        # Takes any line that starts with a slash, whatever was asked.
        self.on_slash: Callable[[str], Awaitable[None]] | None = None
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(),), daemon=True).start()

    async def ask(self, prompt: Text) -> str:
        """Raises EOFError when the input has ended."""
        while (line := await self._line(prompt)).startswith("/") and self.on_slash is not None:
            await self.on_slash(line[1:])
        return line

    async def _line(self, prompt: Text) -> str:
        say(prompt, end="")
        if not self._is_reading:
            self._is_reading = True
            self._wanted.release()
        line = await self._lines.get()
        self._is_reading = False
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
