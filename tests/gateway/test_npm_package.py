"""The clients' pages, run as they are written. The JavaScript client is the packed and installed package."""

import asyncio
import json
import subprocess
import sys
from importlib.metadata import version

from tests.support.docs import code_blocks
from tests.support.node import LOCKED, PACKAGE, node, npm_modules, plain_node, run_node, with_package
from tests.support.processes import ROOT

JAVASCRIPT, PYTHON = "docs/clients/javascript.md", "docs/clients/python.md"


async def test_the_examples_play_under_plain_node_as_a_browsers_bundle_and_in_python(
    address, services, tmp_path
):
    await asyncio.to_thread(with_package, tmp_path)
    for file, page, language in (
        ("play.mjs", JAVASCRIPT, "js"),
        ("typed.ts", JAVASCRIPT, "ts"),
        ("play.py", PYTHON, "python"),
    ):
        (example,) = code_blocks(page, language)
        (tmp_path / file).write_text(example.replace("http://127.0.0.1:8470", address))

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True, timeout=120)

    def bundle_and_run():
        flags = [
            "--bundle",
            "--platform=browser",
            "--format=esm",
            "--outfile=bundle.mjs",
            "--metafile=meta.json",
        ]
        run_node(npm_modules() / "esbuild/bin/esbuild", "typed.ts", *flags, cwd=tmp_path)
        return run(*node(), "bundle.mjs")

    assert await asyncio.gather(
        asyncio.to_thread(run, plain_node(), "play.mjs"),
        asyncio.to_thread(bundle_and_run),
        asyncio.to_thread(run, sys.executable, "play.py"),
    ) == ["The match ended: goal\n", "Factions: 2\n", *code_blocks(PYTHON, "text")]
    bundled = json.loads((tmp_path / "meta.json").read_text())["inputs"]
    assert [path for path in bundled if "/runebus/src/" not in path] == ["typed.ts"]


async def test_the_gateway_serves_the_packages_source(http, tmp_path):
    scripts = list((with_package(tmp_path) / "node_modules/runebus/src").iterdir())
    assert "runebus.js" in [script.name for script in scripts]
    for script in scripts:
        assert (await http.get(f"/client/{script.name}")).content == script.read_bytes()


def test_the_package_has_the_projects_version_and_no_lock_file_names_a_registry():
    assert json.loads((PACKAGE / "package.json").read_text())["version"] == version("runebus")
    assert f"runebus-{version('runebus')}.tgz" in (ROOT / JAVASCRIPT).read_text()
    for folder in (PACKAGE, LOCKED):
        assert '"resolved"' not in (folder / "package-lock.json").read_text()
