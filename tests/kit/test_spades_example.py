"""examples/spades as a text to copy. Its own tests are beside it, and tests/browser plays it."""

import re

from tests.support.processes import ROOT

FOLDER = ROOT / "examples/spades"
PACKAGE = FOLDER / "src/spades"


def test_the_example_uses_the_public_api_alone():
    source = "".join(file.read_text() for file in FOLDER.rglob("*.py"))
    imported = set(re.findall(r"(?m)^\s*(?:from|import) ((?:runebus|tests)\S*)", source))
    assert imported == {"runebus_domain.kernel", "runebus.testing"}
    scripts = "".join(file.read_text() for file in PACKAGE.glob("web/*.js"))
    assert set(re.findall(r'from "(\.\./.*?)"', scripts)) == {"../../helpers.js", "../../wire.js"}


def test_its_readme_names_every_module():
    named = set(re.findall(r"`(\w+\.py)`", (FOLDER / "README.md").read_text()))
    assert named == {file.name for file in PACKAGE.glob("*.py")}
