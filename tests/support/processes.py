"""Real processes for tests and benchmarks. Each is ended by its own id."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
RUNEBUS = (sys.executable, "-m", "runebus")


@contextmanager
def until_ready(*command, cwd=ROOT, **options):
    """Run a program for the length of the block, once it has printed `ready`. That line is `.ready`."""
    with subprocess.Popen(
        [*map(str, command)], stdout=subprocess.PIPE, text=True, cwd=cwd, **options
    ) as process:
        try:
            process.ready = process.stdout.readline()
            assert process.ready.startswith("ready"), f"{command} printed {process.ready!r}"
            yield process
        finally:
            process.kill()


def worker_process(url, log=None, **options):
    """A worker that hosts tally. The options are those of `tests.support.worker.main`."""
    settings = json.dumps({"url": url, **options})
    return until_ready(sys.executable, "-m", "tests.support.worker", settings, stderr=log)


def runebus(*arguments, stdin="", status=0, **options):
    """Run the CLI to its end."""
    command = [*RUNEBUS, *map(str, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120, **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stdout + result.stderr
    return result


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]
