"""The generated files are fresh, and pass their official validators."""

import json
import shutil

import jsonschema
import msgspec
import openapi_spec_validator
import pytest

from runebus.cli.commands.contracts import contracts
from runebus_contracts.gateway import MoveOption, MoveTemplate
from runebus_domain.kernel.template import Option, Template
from tests.support.gateway import talking
from tests.support.node import npm_modules, run_node
from tests.support.processes import ROOT, runebus
from tools import client_types

CONTRACTS = ROOT / "contracts"

VALIDATE_ASYNCAPI = """
const { Parser } = require("@asyncapi/parser");
new Parser().validate(require("fs").readFileSync(process.argv[1], "utf8")).then((faults) => {
  console.log(JSON.stringify(faults.filter(({ severity }) => severity === 0).map(({ message }) => message)));
});
"""


def document(name):
    return json.loads((CONTRACTS / name).read_text())


def test_the_committed_contracts_are_fresh():
    assert "up to date" in runebus("contracts", "--check", ROOT).stdout


def test_the_javascript_clients_types_are_fresh():
    assert client_types.TYPES.read_text() == client_types.declarations(), "run `make contracts`"


def test_a_stale_contract_is_named(tmp_path, capsys):
    shutil.copytree(CONTRACTS, tmp_path / "contracts", ignore=shutil.ignore_patterns("runebus_contracts"))
    (tmp_path / "contracts/runebus_contracts").mkdir()
    (tmp_path / "contracts/schemas/gone.json").write_text("{}")
    (tmp_path / "contracts/openapi.json").write_text("{}")
    assert contracts(tmp_path, check=True) == 1
    report = capsys.readouterr().out
    assert report.count("Stale:") == 1
    assert "openapi.json" in report
    assert "nothing that is installed" in report
    assert contracts(tmp_path) == 0
    assert (tmp_path / "contracts/openapi.json").read_bytes() == (CONTRACTS / "openapi.json").read_bytes()


def test_the_openapi_document_and_the_schemas_are_valid():
    openapi_spec_validator.validate(document("openapi.json"))
    schemas = list((CONTRACTS / "schemas").rglob("*.json"))
    assert schemas
    for path in schemas:
        jsonschema.Draft202012Validator.check_schema(document(path))


@pytest.mark.long
def test_the_asyncapi_document_is_valid():
    assert json.loads(run_node("-e", VALIDATE_ASYNCAPI, CONTRACTS / "asyncapi.json", cwd=npm_modules())) == []


def test_the_contracts_templates_have_the_kernels_fields():
    assert MoveTemplate.__struct_fields__ == Template.__struct_fields__
    assert MoveOption.__struct_fields__ == Option.__struct_fields__


async def test_what_is_really_sent_fits_the_schemas(gateway, client, matches, ann, bob):
    stream = await client.create_match("army", [ann.account.actor, bob.account.actor], turn_seconds=600)
    async with talking(gateway, ann) as talk:
        await talk.say("subscribe", subscription=1, stream=stream, after=0, include=["view", "moves", "text"])
        await talk.until(type="update")
        await talk.say("dance")
        await talk.say("ping")
        await talk.send(stream, {"type": "resign"})
    messages = [json.loads(text) for text in talk.heard]
    assert len({message["type"] for message in messages}) == 6
    for name, values in (
        ("socket.server", messages),
        ("record", [json.loads(msgspec.json.encode(record)) for record in await client.read(stream)]),
        ("games/army.events", [event for message in messages for event in message.get("events", ())]),
    ):
        validator = jsonschema.Draft202012Validator(document(f"schemas/{name}.json"))
        for value in values:
            validator.validate(value)
