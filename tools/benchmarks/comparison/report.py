"""The figures as tables. Each is the median of its rounds."""

import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from statistics import median

from runebus.cli.output.printing import say, say_table
from tools.benchmarks.comparison.runs import Run
from tools.benchmarks.comparison.targets import Ratio, Round

PROCESSES = ("server", "gateway", "analytics", "redis", "load")


def machine() -> dict[str, object]:
    return {
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "interpreter": os.path.realpath(sys.executable),
        "node": subprocess.run(["node", "--version"], capture_output=True, text=True).stdout.strip(),
    }


def say_report(rounds: Sequence[Round], ratios: Sequence[Ratio]) -> None:
    say(", ".join(f"{name} {value}" for name, value in machine().items()))
    say()
    say(f"Cores and megabytes are of: {', '.join(PROCESSES)}.")
    headings = ["Run", "A second", "p50 ms", "p99 ms", "Cores", "Megabytes", "Tables' lag"]
    say_table(headings, [[name, *_cells([each.runs[name] for each in rounds])] for name in rounds[0].runs])
    say()
    if replays := {name: median(each.replays[name] for each in rounds) for name in rounds[0].replays}:
        say_table(["Replay", "Events a second"], [[name, f"{rate:,.0f}"] for name, rate in replays.items()])
        say()
    say_table(["Measure", "Median", "Range", "Target", ""], list(map(_verdict, ratios)))


def _cells(runs: Sequence[Run]) -> list[str]:
    present = [name for name in PROCESSES if name in runs[0].cores]
    cores = {name: f"{median(run.cores[name] for run in runs):.2f}" for name in present}
    megabytes = {name: f"{median(run.megabytes[name] for run in runs):.0f}" for name in present}
    return [
        f"{median(run.per_second for run in runs):,.0f}",
        f"{median(run.p50_ms for run in runs):,.1f}",
        f"{median(run.p99_ms for run in runs):,.1f}",
        *(" ".join(f"{figures.get(name, '-'):>4}" for name in PROCESSES) for figures in (cores, megabytes)),
        f"{median(run.tables_lag_seconds for run in runs):.1f} s" if "analytics" in present else "",
    ]


def _verdict(ratio: Ratio) -> list[str]:
    target = (
        f"at most {ratio.at_most:g}"
        if ratio.at_most
        else f"at least {ratio.at_least:g}"
        if ratio.at_least
        else ""
    )
    verdict = {True: "met", False: "MISSED", None: ""}[ratio.is_met]
    return [
        ratio.measure,
        f"{ratio.value:.2f}",
        f"{ratio.lowest:.2f} to {ratio.highest:.2f}",
        target,
        verdict,
    ]
