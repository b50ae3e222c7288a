import asyncio
import json
import os
import re
import subprocess
import sys

from runebus.web import WEB
from runebus_contracts.gateway import Closing, GatewayCode
from tests.support.docs import code_blocks
from tests.support.node import run_node
from tests.support.processes import ROOT


async def test_both_clients_examples_print_what_the_page_says(address, services):
    (script,), (program,), (output,) = (
        code_blocks("docs/clients/libraries.md", each) for each in ("js", "python", "text")
    )
    script = script.replace("/client/", f"{WEB.as_uri()}/client/").replace("location.origin", repr(address))
    environment = {**os.environ, "RUNEBUS_SERVER": address}
    assert await asyncio.gather(
        asyncio.to_thread(run_node, "--input-type=module", "-e", script),
        asyncio.to_thread(
            subprocess.check_output, [sys.executable, "-c", program], env=environment, text=True
        ),
    ) == [output, output]


def test_every_code_and_route_is_documented():
    pages = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [code for code in GatewayCode if f"`{code}`" not in pages] == []
    assert [code for code in Closing if f"| {code} |" not in pages] == []
    routes = [
        f"{method.upper()} {path}"
        for path, operations in json.loads((ROOT / "contracts/openapi.json").read_text())["paths"].items()
        for method in operations
    ]
    assert routes
    assert [
        route for route in routes if not re.search(re.sub(r"{\w+}", r"{\\w+}", route) + "[`?]", pages)
    ] == []
