"""What real play costs this build and 0.1.0, each under `runebus up` with its own pages' requests."""

import argparse
import asyncio
import os
import sys
import time
from pathlib import Path

import uvloop
from picows import WSError

from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import say_json
from runebus.errors import RunebusError
from runebus.operations.http.server import allow_open_files
from tools.benchmarks.real_play.builds import THIS_BUILD, Build, baseline_at, installed_release
from tools.benchmarks.real_play.report import Result, say_result, say_verdicts
from tools.benchmarks.real_play.row import Figures, Row
from tools.benchmarks.real_play.rows import ROWS
from tools.benchmarks.real_play.rows.crowd import GUESTS

MAX_ROW_SECONDS = 600
# A socket, and a connection for each request that a page makes at once.
FILES_A_BROWSER = 5


def measure(title: str, row: Row, build: Build, scale: float) -> Figures:
    print(f"{title}  {row.name:<10}  {build.name:<10} ", end="", file=sys.stderr, flush=True)
    began = time.monotonic()
    try:
        return uvloop.run(asyncio.wait_for(row.measure(build, scale), MAX_ROW_SECONDS))
    except TimeoutError:
        raise RunebusError(f"on {build.name}, it didn't end in {MAX_ROW_SECONDS} s") from None
    except (RunebusError, OSError, EOFError, WSError) as error:
        raise RunebusError(f"on {build.name}: {error}") from None
    finally:
        print(f"{time.monotonic() - began:>4.0f} s", file=sys.stderr)


def compare(title: str, row: Row, baseline: Build, scale: float) -> Result:
    """A row that fails doesn't stop the others."""
    try:
        theirs, ours = (measure(title, row, build, scale) for build in (baseline, THIS_BUILD))
    except RunebusError as error:
        return Result(row.name, row.title, {}, {}, [], str(error))
    return Result(row.name, row.title, ours, theirs, row.judge(ours, theirs))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks.real_play", description=__doc__)
    parser.add_argument("--only", action="append", choices=ROWS, help="run this row; may be repeated")
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the full size, such as 0.05")
    parser.add_argument(
        "--baseline", type=Path, metavar="PATH", help="an installed checkout to use for 0.1.0"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0, and at most 1")
    configure_logs("error")
    allow_open_files(FILES_A_BROWSER * GUESTS)
    baseline = baseline_at(options.baseline or installed_release())

    rows, results = [row for name, row in ROWS.items() if name in (options.only or ROWS)], []
    for number, row in enumerate(rows, 1):
        results.append(compare(f"{number}/{len(rows)}", row, baseline, options.scale))
        if not options.json:
            say_result(results[-1], baseline.name)
    if options.json:
        say_json(
            {"baseline": baseline.name, "scale": options.scale, "cores": os.cpu_count(), "rows": results}
        )
    else:
        say_verdicts(results, baseline.name, options.scale)
    if any(result.error for result in results):
        return 2
    return 0 if all(verdict.is_met for result in results for verdict in result.targets) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RunebusError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
