"""Each row's figures, and then every target."""

from collections.abc import Sequence

from msgspec import Struct

from runebus.cli.output.printing import say, say_table
from tools.benchmarks.real_play.row import Figures, Verdict


class Result(Struct):
    row: str
    title: str
    this_build: Figures
    baseline: Figures
    targets: list[Verdict]
    error: str | None = None


def say_result(result: Result, baseline: str) -> None:
    lines = [
        [name, _number(result.baseline.get(name)), _number(result.this_build.get(name))]
        for name in result.this_build | result.baseline
    ]
    if lines:
        say_table([result.title, baseline, "This build"], lines)
        say()


def say_verdicts(results: Sequence[Result], baseline: str, scale: float) -> None:
    lines = [
        [
            result.row,
            f"{verdict.figure}, to {baseline}" if verdict.of == "baseline" else verdict.figure,
            _number(verdict.value),
            _number(verdict.at_most),
            "met" if verdict.is_met else "MISSED",
        ]
        for result in results
        for verdict in result.targets
    ]
    say_table(["Row", "Measure", "Value", "At most", ""], lines)
    for result in results:
        if result.error:
            say(f"The row {result.row} FAILED {result.error}")
    if scale != 1:
        say(f"This run was at {scale:g} of the full size, which the targets are set for.")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
