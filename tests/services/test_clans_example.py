"""examples/clans as a text to copy. Its own tests are beside it, and tests/cli installs it."""

import ast
import re
import tomllib
from importlib.metadata import entry_points

from tests.support.processes import ROOT

FOLDER = ROOT / "examples/clans"
FILES = [file for file in FOLDER.rglob("*") if file.suffix in (".py", ".js", ".toml")]


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_the_example_imports_only_what_a_bundled_feature_may():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    (rule,) = [each for each in contracts if each["name"] == "A feature imports only public modules"]
    public = {line.split(" -> ")[1] for line in rule["ignored_imports"]} | {"runebus_domain.kernel"}
    imported = {module for file in FILES if file.suffix == ".py" for module in imported_modules(file)}
    ours = {module for module in imported if module.split(".")[0] in ("runebus", "runebus_domain", "tests")}
    assert {"runebus.extension"} <= ours <= public


def test_the_tutorials_code_is_the_examples():
    page = (ROOT / "docs/services/tutorial.md").read_text()
    shown = dict(re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```$", page, re.DOTALL | re.MULTILINE))
    files = [file for file in FILES if file.name != "__init__.py"]
    assert shown == {str(file.relative_to(FOLDER)): file.read_text() for file in files}


def test_the_example_is_not_installed_beside_the_other_tests():
    assert "clans" not in entry_points(group="runebus.services").names
