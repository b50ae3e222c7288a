"""A server without the gacha works, and shows no trace of a shop."""

import json
import re
import shutil
from importlib.metadata import distribution
from urllib.parse import urljoin

import httpx
import pytest

from tests.support.gateway import gateway_process
from tests.support.processes import ROOT, runebus

SHOP = re.compile(r"(?i)(?<![a-z])(shop|gacha|album|pity|pull)s?(?![a-z])")
LINK = re.compile(r"""["'(]([\w./-]+\.(?:js|css|html|json))["')]""")


@pytest.fixture
def deleted(tmp_path, monkeypatch):
    """Runebus runs from a copy that lacks the gacha's folders and its entry point."""
    site = tmp_path / "site"
    for package in ("services/runebus", "domain/runebus_domain"):
        shutil.copytree(ROOT / package, site / package.partition("/")[2])
    shutil.rmtree(site / "runebus/features/gacha")
    shutil.rmtree(site / "runebus_domain/gacha")
    (metadata := site / "runebus-0.dist-info").mkdir()
    installed = distribution("runebus")
    (metadata / "METADATA").write_text(installed.read_text("METADATA"))
    (metadata / "entry_points.txt").write_text(
        re.sub(r"(?m)^gacha =.*\n", "", installed.read_text("entry_points.txt"))
    )
    monkeypatch.setenv("PYTHONPATH", str(site))


@pytest.fixture
def left_out(monkeypatch):
    monkeypatch.setenv("RUNEBUS_WITHOUT", "gacha")


def served(server):
    """The text of the pages, and of every file that those lead to."""
    texts, wanted = {}, ["/", "/console/"]
    with httpx.Client(base_url=server, follow_redirects=True, trust_env=False) as http:
        assert [http.get(path).status_code for path in wanted] == [200] * len(wanted)
        assert [http.get(path).status_code for path in ("/v1/odds", "/v1/cards")] == [404, 404]
        while wanted:
            if (path := wanted.pop()) not in texts:
                answer = http.get(path)
                texts[path] = answer.text if answer.is_success else ""
                links = (urljoin(answer.url.path, link) for link in LINK.findall(texts[path]))
                wanted += [link for link in links if not link.startswith("//")]
    return texts


@pytest.mark.parametrize("how", ["deleted", "left_out"])
def test_without_the_gacha_a_duel_is_played_and_paid_and_no_shop_shows(how, request, url, tmp_path):
    request.getfixturevalue(how)
    store = ("--redis", url)
    with gateway_process(url, "--archive", tmp_path / "archive", command=["up"]) as up:
        shown = {"ready": up.ready, "demo": runebus("demo", *store).stdout, **served(up.url)}
        for words in ("status --check", "content status", "tables", "stats"):
            shown[words] = runebus(*words.split(), *store).stdout
        for words in ("--help", "bench --help", "content check"):
            shown[words] = runebus(*words.split()).stdout

    assert "They are paid" in shown["demo"]
    assert "ledger" in shown["--help"]
    assert any(path.endswith(".js") and text for path, text in shown.items())
    assert {where: found[0] for where, text in shown.items() if (found := SHOP.search(text))} == {}


def test_a_command_does_not_bring_back_what_the_server_leaves_out(url):
    with gateway_process(url, "--without", "gacha", command=["serve", "gateway"]):
        refused = runebus("shop", "starter", "player.0.ann", "--redis", url, status=1)
        assert "leaves out gacha" in refused.stderr
        refused = runebus("queue", "bot", "player.0.ann", "tcg", "--deck", "mine", "--redis", url, status=1)
        assert "this server keeps no decks" in refused.stderr


def test_the_cores_commands_work_with_no_feature_at_all(url, monkeypatch):
    monkeypatch.setenv("RUNEBUS_WITHOUT", "gacha,ledger,matchmaking")
    screen = runebus("demo", "--redis", url).stdout
    assert "no differences" in screen
    played = re.search(r"match\.0\.\w+", screen)[0]
    fork = re.search(r"match\.0\.\w+", runebus("fork", played, "--at", 3, "--json", "--redis", url).stdout)[0]
    aborted = runebus("abort", fork, "--why", "a test", "--by", "ada", "--json", "--redis", url)
    assert json.loads(aborted.stdout) == {"match": fork, "by": "operator.ada"}
    refused = runebus("play", "elementar", "--server", "http://127.0.0.1:1", status=1)
    assert "no service that finds matches" in refused.stderr
