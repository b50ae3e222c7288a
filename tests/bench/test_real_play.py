import pytest

from runebus.errors import RunebusError
from tools.benchmarks.real_play.builds import baseline_at
from tools.benchmarks.real_play.row import Row, Target


def test_a_figure_is_judged_against_the_baseline_or_by_itself():
    row = Row("move", "A move", None, [Target("cpu", 1 / 3), Target("bytes", 600, "itself")])
    verdicts = row.judge({"cpu": 1, "bytes": 601}, {"cpu": 4, "bytes": 10_000})
    assert [(verdict.value, verdict.is_met) for verdict in verdicts] == [(0.25, True), (601, False)]


def test_a_baseline_is_driven_with_its_own_pages_or_else_with_the_releases(tmp_path):
    with pytest.raises(RunebusError, match="make install"):
        baseline_at(tmp_path)
    for name in (".venv/bin", "tools/benchmarks/real_play"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / ".venv/bin/python").touch()
    assert baseline_at(tmp_path).pages.__name__.endswith("pages_0_1_0")
    (tmp_path / "tools/benchmarks/real_play/pages.py").write_text("INCLUDE = ['view']")
    assert baseline_at(tmp_path).pages.INCLUDE == ["view"]
