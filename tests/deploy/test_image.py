"""A user with no home, such as the image's, gets a default that works or an error that says what to do."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from runebus.errors import RunebusError
from runebus.store.embedded.binary import SERVER, server_binary
from tests.deploy.tools import DEPLOY
from tests.support.processes import runebus, until_ready

LAST_STAGE = (DEPLOY / "Dockerfile").read_text().rpartition("\nFROM ")[2]
# Not even root can make this folder.
NO_HOME = "/dev/null/home"


def instruction(name):
    return re.search(rf"^{name} (.*)$", LAST_STAGE, re.MULTILINE)[1]


@pytest.fixture
def image(tmp_path):
    """The last stage's files under a folder: its variables, and its entry point. Nothing else is writable."""

    def inside(text):
        return re.sub(r"(?<![\w/])/(opt|data|archive)\b", rf"{tmp_path}/\1", text)

    for folder in re.search(r"install -d .*? (/.*)", instruction("RUN"))[1].split():
        Path(inside(folder)).mkdir()
    built = {"/opt/runebus": Path(sys.prefix), "/opt/cache/runebus/valkey": server_binary().parents[1]}
    for source, target in re.findall(r"^COPY (?:--from=build )?(\S+) (\S+)$", LAST_STAGE, re.MULTILINE):
        (path := Path(inside(target))).parent.mkdir(parents=True, exist_ok=True)
        if source in built:
            path.symlink_to(built[source])
        else:
            assert f"!{source}" in (DEPLOY / "Dockerfile.dockerignore").read_text().split()
            path.write_text(inside((DEPLOY.parent / source).read_text()))
    words = shlex.split(inside(instruction("ENV")).replace("$PATH", os.defpath))
    variables = dict(word.split("=") for word in words)
    variables |= {"HOME": NO_HOME, "RUNEBUS_HOST": "127.0.0.1", "RUNEBUS_PORT": "0"}
    return json.loads(inside(instruction("ENTRYPOINT"))), variables


def test_the_default_command_serves_players_from_the_volume_and_stops_cleanly(image, tmp_path):
    entry_point, variables = image
    with until_ready(*entry_point, *json.loads(instruction("CMD")), env=variables) as up:
        url = re.search(r"http=(\S+)", up.ready)[1]
        assert httpx.post(f"{url}/v1/guests", trust_env=False).is_success
        # As `docker exec` would.
        assert "new, empty store" not in runebus("sql", "SELECT count(*) FROM matches", env=variables).stderr
        up.terminate()
        assert up.wait() == 0
    assert (tmp_path / instruction("VOLUME").lstrip("/") / "redis/appendonlydir").is_dir()
    assert not (tmp_path / "data/cache").exists()


@pytest.mark.parametrize(
    ("words", "more", "has_data"),
    [
        (["up"], {}, True),
        (["up", "--redis", "redis://127.0.0.1:1"], {}, False),
        (["up"], {"RUNEBUS_REDIS": "redis://127.0.0.1:1"}, False),
        (["up", "--redis=redis://127.0.0.1:1"], {"RUNEBUS_DATA": "/mounted"}, True),
    ],
)
def test_a_store_elsewhere_gets_no_archive_in_the_containers_own_volume(
    image, tmp_path, words, more, has_data
):
    entry_point, variables = image
    (tmp_path / "runebus").write_text('#!/bin/sh\necho "${RUNEBUS_DATA:+data}" "$@"\n')
    (tmp_path / "runebus").chmod(0o700)
    variables |= {"PATH": f"{tmp_path}:{os.defpath}", **more}
    said = subprocess.check_output([*entry_point, *words], env=variables, text=True)
    assert said.split() == ["data"] * has_data + words


def test_a_user_with_no_home_is_told_to_name_a_data_directory():
    said = runebus("matches", env={"HOME": NO_HOME}, status=1).stderr
    assert NO_HOME in said
    assert "--data DIR" in said


def test_a_user_id_with_no_account_can_use_a_server_and_makes_no_odd_folder(own_server, tmp_path):
    program = "import pwd; pwd.getpwuid = {}.__getitem__; from runebus.cli.main import main; main()"
    (folder := tmp_path / "here").mkdir()
    command = [sys.executable, "-c", program, "matches", "--redis", own_server.url]
    subprocess.run(command, env={}, cwd=folder, check=True)
    assert not any(folder.iterdir())


def test_the_server_is_installed_into_the_data_directory_if_the_users_cache_cannot_be_written(
    tmp_path, monkeypatch
):
    async def install(program, prefix, packages):
        (prefix / "bin").mkdir(parents=True)
        shutil.copy(sys.executable, prefix / "bin" / SERVER.commands[-1])

    monkeypatch.setattr("runebus.store.embedded.binary._install", install)
    monkeypatch.setattr(os, "environ", {"HOME": NO_HOME, "PATH": ""})
    assert server_binary(tmp_path) == tmp_path / "valkey/bin/valkey-server"
    with pytest.raises(RunebusError, match=f"can't install Valkey into {NO_HOME}.*on PATH"):
        server_binary()
