import json
import re

from runebus_contracts.gateway import Closing, GatewayCode
from tests.support.processes import ROOT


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
