"""What can be checked of clients/csharp without .NET. tests/csharp has the rest."""

import json
import re
from importlib.metadata import version

from tools.csharp_package import PACKAGE, generated_files


def test_the_messages_and_unitys_meta_files_are_up_to_date():
    files = generated_files()
    stale = [path.name for path, text in files.items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run `make contracts`"
    assert set(PACKAGE.rglob("*.meta")) <= set(files)


def test_the_unity_package_has_the_version_of_runebus():
    assert json.loads((PACKAGE / "package.json").read_text())["version"] == version("runebus")


def test_the_library_uses_no_reflection_and_only_its_default_transport_needs_threads():
    def using(pattern):
        return {file.name for file in PACKAGE.glob("Runtime/*.cs") if re.search(pattern, file.read_text())}

    assert using(r"JsonConvert|JsonSerializer|[.](To|From)Object|Reflection|Activator|\bdynamic\b") == set()
    assert using(r"\basync\b|Task[.](Run|Delay)|ContinueWith|CancelAfter") == {"DotNetTransport.cs"}
