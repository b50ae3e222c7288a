import json
import subprocess
from pathlib import Path

import pytest

from tests.support.gateway import gateway_process
from tools.benchmarks.real_play.builds import installed_release

PLAYER = Path(__file__).with_name("released_player.py")


@pytest.mark.long
@pytest.mark.timeout(600)
def test_the_python_client_of_0_1_0_plays_a_match(url):
    release = installed_release()
    with gateway_process(url, command=("serve", "gateway", "match", "matchmaking", "ledger")) as server:
        command = [release / ".venv/bin/python", "-I", PLAYER, server.url]
        played = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
    assert Path(played["package"]).is_relative_to(release)
    assert played["seats"] == [{"versions": list(range(1, 32)), "reason": "resignation"}] * 2
