"""A real `runebus up`, at its most talkative, under schemathesis. FUZZ_EXAMPLES makes it try harder."""

import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from websockets.sync.client import connect

from runebus.gateway.accounts.directory import Directory
from tests.support.gateway import gateway_process
from tests.support.processes import ROOT

PASSWORD = "a password to search for"
SECRET = "a secret to search for, of 32 bytes or more"
CONFIG = """
[dictionaries.streams]
values = {streams}

[parameters]
"path.stream" = {{ dictionary = "streams", probability = 0.5 }}
"""


@pytest.mark.long
async def test_schemathesis_finds_no_5xx_and_the_log_holds_no_token_or_password(url, redis, client, tmp_path):
    log = tmp_path / "log"
    flags = ("--log-level", "debug", "--secret", SECRET)
    with (
        log.open("w") as errors,
        gateway_process(url, *flags, command=["up"], stderr=errors) as up,
        httpx.Client(base_url=up.url) as http,
    ):
        login = http.post("/v1/accounts", json={"name": "Fuzz", "password": PASSWORD}).json()
        actor = login["account"]["actor"]
        await Directory(redis).set_role(actor, "operator")
        stream = await client.create_match("tcg", [actor, "bot.idle"])
        http.post("/v1/logins", json={"name": "Fuzz", "password": PASSWORD + "?"})
        http.post("/v1/logins", content=json.dumps({"name": "Fuzz", "password": PASSWORD})[:-1])
        http.get(f"/v1/none?token={login['token']}")
        for hello in (
            {"token": login["token"]},
            {"token": login["token"] + "x"},
            {"token": login["token"], "x": 1},
        ):
            with connect(f"ws{up.url[4:]}/v1/socket?token={login['token']}") as socket:
                socket.send(json.dumps({"type": "hello", **hello}))
                socket.recv()

        # Half of the streams that it asks for are real, or it would see little but "not found".
        # The same pattern without its lookahead, which random text never happens to satisfy.
        document = (ROOT / "contracts/openapi.json").read_text()
        (tmp_path / "openapi.json").write_text(document.replace(r"(?=player\\.)[a-z][a-z_]{0,31}", "player"))
        (tmp_path / "schemathesis.toml").write_text(
            CONFIG.format(streams=json.dumps([stream, "wallet", "album"]))
        )
        fuzzing = subprocess.run(
            [
                *(Path(sys.executable).with_name("schemathesis"), "run", tmp_path / "openapi.json"),
                *("--url", up.url, "--header", f"Authorization: Bearer {login['token']}"),
                *("--checks", "not_a_server_error,response_schema_conformance,content_type_conformance"),
                *(
                    "--phases",
                    "fuzzing",
                    "--max-examples",
                    os.environ.get("FUZZ_EXAMPLES", "6"),
                    "--seed",
                    "1",
                ),
                # It would end the login that the rest need.
                *("--exclude-operation-id", "log_out"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert fuzzing.returncode == 0, fuzzing.stdout + fuzzing.stderr
        headers = {"authorization": f"Bearer {login['token']}"}
        assert [
            http.delete(f"/v1/logins?everywhere={each}", headers=headers).status_code for each in ("x", 1)
        ] == [400, 204]

    logged = log.read_text()
    assert '"level": "debug"' in logged or '"level": "info"' in logged
    assert '"level": "error"' not in logged
    assert [
        each for each in (PASSWORD, SECRET, login["token"], login["refresh_token"]) if each in logged
    ] == []
