"""What real play costs this build and 0.1.0, each under `runebus up` with its own pages' requests."""

import argparse
import os
import sys
import time
from pathlib import Path

from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import say_json
from runebus.errors import RunebusError
from runebus.operations.http.server import allow_open_files
from tools.benchmarks.real_play.builds import THIS_BUILD, Build, baseline_at, installed_release
from tools.benchmarks.real_play.measuring import measure_at_once, measure_in_turn
from tools.benchmarks.real_play.report import Result, say_result, say_verdicts
from tools.benchmarks.real_play.row import Row
from tools.benchmarks.real_play.rows import ROWS
from tools.benchmarks.real_play.rows.crowd import GUESTS

# A socket, and a connection for each request that a page makes at once.
FILES_A_BROWSER = 5


def compare(title: str, row: Row, baseline: Build, scale: float, *, at_once: bool) -> Result:
    """A row that fails doesn't stop the others."""
    print(
        f"{title}  {row.name:<10}  {'at once' if at_once else 'in turn'} ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    began = time.monotonic()
    try:
        theirs, ours = (measure_at_once if at_once else measure_in_turn)(row, [baseline, THIS_BUILD], scale)
    except RunebusError as error:
        return Result(row.name, row.title, {}, {}, [], str(error))
    finally:
        print(f"{time.monotonic() - began:>4.0f} s", file=sys.stderr)
    return Result(row.name, row.title, ours, theirs, row.judge(ours, theirs))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmarks.real_play", description=__doc__)
    parser.add_argument("--only", action="append", choices=ROWS, help="run this row; may be repeated")
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the full size, such as 0.05")
    parser.add_argument(
        "--baseline", type=Path, metavar="PATH", help="an installed checkout to use for 0.1.0"
    )
    parser.add_argument("--in-turn", action="store_true", help="never run the two builds at once")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args()
    if not 0 < options.scale <= 1:
        parser.error("--scale must be above 0, and at most 1")
    configure_logs("error")
    allow_open_files(FILES_A_BROWSER * GUESTS)
    baseline = baseline_at(options.baseline or installed_release())

    rows, results = [row for name, row in ROWS.items() if name in (options.only or ROWS)], []
    for number, row in enumerate(rows, 1):
        at_once = row.at_once and not options.in_turn
        results.append(compare(f"{number}/{len(rows)}", row, baseline, options.scale, at_once=at_once))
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
