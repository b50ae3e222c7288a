"""Run the real workers, reactors and watches under seeded faults. Exits 1 if any run fails."""

import argparse
import os
import sys
import time
from collections import Counter
from typing import get_args

from runebus.cli.output.printing import progress_bar, say, say_json, say_table
from runebus.testing.simulation.faults import FaultOptions, Rollbacks
from runebus.testing.simulation.functions import CommitCheck
from tools.simulator.campaign import LONG, Tally, run_all
from tools.simulator.run import simulate

MOST_RUNS = 10**9
MOST_JOBS = 256
INTERRUPTED = 130


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.simulator", description=__doc__)
    add, what = parser.add_argument, parser.add_mutually_exclusive_group()
    what.add_argument("--runs", type=int, default=200, help="how many seeds to run (200)")
    what.add_argument("--seed", type=int, help="replay this one run, and print its trace")
    add("--first", type=int, default=0, help="the first seed of --runs (0)")
    add("--jobs", type=int, default=min(os.cpu_count() or 1, MOST_JOBS), help="processes (one a core)")
    add("--without", choices=get_args(CommitCheck), action="append", help="leave out a check of the commit")
    add(
        "--rollbacks",
        choices=get_args(Rollbacks),
        default=FaultOptions.rollbacks,
        help="which writes a rollback may lose (unacknowledged)",
    )
    add("--json", action="store_true", help="print the result as one JSON object")
    arguments = parser.parse_args()
    for name, most in (("runs", MOST_RUNS), ("jobs", MOST_JOBS)):
        if not 1 <= getattr(arguments, name) <= most:
            parser.error(f"--{name} must be from 1 to {most:,}")
    return arguments


def _replay(seed: int, options: FaultOptions, json: bool) -> int:
    run = simulate(seed, options, tracing=True)
    if json:
        say_json(run)
    else:
        say("\n".join([*(run.trace or ()), "", *run.failures]))
        say(f"Seed {seed} {'fails' if run.failures else 'passes'}. Its fingerprint is {run.fingerprint}.")
    return int(bool(run.failures))


def _campaign(seeds: range, options: FaultOptions, jobs: int, json: bool) -> int:
    tally, began = Tally(), time.monotonic()
    try:
        with progress_bar() as bar:
            task = bar.add_task("Runs", total=len(seeds))
            for run in run_all(seeds, options, min(jobs, len(seeds))):
                tally.add(run)
                bar.update(task, advance=1, description=f"Runs ({tally.failed:,} failed)")
                if bar.disable and tally.runs % 1_000 == 0:
                    print(f"{tally.runs:,} of {len(seeds):,} runs, {tally.failed:,} failed", file=sys.stderr)
    except KeyboardInterrupt:
        print(f"Interrupted after {tally.runs:,} of {len(seeds):,} runs.", file=sys.stderr)
    if json:
        say_json(tally)
    else:
        _report(tally, options, time.monotonic() - began)
    missed = tally.missed() if tally.runs >= LONG else []
    for path in missed:
        print(f"No run took the path {path}.", file=sys.stderr)
    return 1 if tally.failed or missed else INTERRUPTED if tally.runs < len(seeds) else 0


def _report(tally: Tally, options: FaultOptions, seconds: float) -> None:
    _table("Fault, or what it caused", tally.faults)
    _table("Path", tally.paths)
    _table("Total", tally.totals)
    for seed, failures in tally.failures.items():
        say(f"Seed {seed}: {failures[0]}" + (f" (and {len(failures) - 1} more)" if failures[1:] else ""))
    say(f"{tally.failed:,} of {tally.runs:,} runs failed, in {seconds:,.1f} s.")
    if tally.failures:
        flags = [f" --without {check}" for check in options.without]
        flags += [f" --rollbacks {options.rollbacks}"] * (options.rollbacks != FaultOptions.rollbacks)
        say(f"Replay one with: python -m tools.simulator --seed {next(iter(tally.failures))}{''.join(flags)}")


def _table(heading: str, counts: Counter[str]) -> None:
    say_table((heading, "Count"), [(name, f"{count:,}") for name, count in sorted(counts.items())])
    say()


def main() -> int:
    arguments = _arguments()
    options = FaultOptions(tuple(arguments.without or ()), arguments.rollbacks)
    if arguments.seed is not None:
        return _replay(arguments.seed, options, arguments.json)
    seeds = range(arguments.first, arguments.first + arguments.runs)
    return _campaign(seeds, options, arguments.jobs, arguments.json)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BrokenPipeError:
        # The reader of a trace has seen enough. Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
