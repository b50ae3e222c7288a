"""The runner's side of a driver's process. README.md has the protocol."""

import asyncio
import itertools
import json
import subprocess
import threading
from contextlib import contextmanager

from tests.support.processes import ROOT


class Driver:
    """`said` has every line that it has printed since its client was opened."""

    def __init__(self, process):
        self.said = []
        self._process = process
        self._calls = itertools.count(1)
        # A thread, since the process outlives each test's event loop.
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def start(self, do, **arguments):
        """Gives the call's number."""
        call = next(self._calls)
        print(json.dumps({"call": call, "do": do, **arguments}), file=self._process.stdin, flush=True)
        return call

    async def answer(self, call):
        while not (answers := [line for line in self.said if line.get("call") == call]):
            assert self.reader.is_alive(), "the driver has ended, or has printed what isn't JSON"
            await asyncio.sleep(0.005)
        return answers[0]

    async def ask(self, do, **arguments):
        answer = await self.answer(self.start(do, **arguments))
        assert "error" not in answer, answer
        return answer.get("result")

    def told(self, what, subscription=None):
        return [line[what] for line in self.said if what in line and line.get("subscription") == subscription]

    def _read(self):
        for line in self._process.stdout:
            self.said.append(json.loads(line))


@contextmanager
def running_driver(command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        driver = Driver(process)
        try:
            yield driver
        finally:
            process.kill()
            driver.reader.join(5)
