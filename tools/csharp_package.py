"""Writes the messages of clients/csharp, and its .meta files for Unity. `make contracts` runs it."""

import hashlib

import msgspec

from runebus.contract_files.csharp import csharp_of_client
from runebus_contracts import gateway as wire
from runebus_contracts.gateway_http import Login
from tests.support.processes import ROOT

PACKAGE = ROOT / "clients/csharp"
SENT = (wire.Hello, wire.Send, wire.Subscribe, wire.Unsubscribe)
RECEIVED = (wire.Welcome, wire.Outcome, wire.Subscribed, wire.Update, wire.Problem, Login)


def generated_files():
    _, definitions = msgspec.json.schema_components([*SENT, *RECEIVED], ref_template="{name}")
    files = {PACKAGE / "Runtime/Messages.cs": csharp_of_client(definitions)}
    return files | {path.with_name(f"{path.name}.meta"): _meta(path) for path in {*files, *_assets(PACKAGE)}}


def _assets(folder):
    """What Unity imports. In a package from git or a registry, it ignores an asset that has no .meta."""
    for path in folder.iterdir():
        if not (path.name.startswith(".") or path.name.endswith(("~", ".meta"))):
            yield path
            if path.is_dir():
                yield from _assets(path)


def _meta(path):
    """Projects refer to an asset by its guid, so that derives from the path alone."""
    guid = hashlib.sha256(f"runebus/{path.relative_to(PACKAGE).as_posix()}".encode()).hexdigest()[:32]
    return f"fileFormatVersion: 2\nguid: {guid}\n" + "folderAsset: yes\n" * path.is_dir()


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
