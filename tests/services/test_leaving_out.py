"""A server without the gacha works, and shows no trace of a shop."""

import json
import re
import shutil
from importlib.metadata import distribution
from urllib.parse import urljoin

import httpx
import pytest

from runebus.extension import events_in
from runebus_contracts.matchmaking import PlayBot, TicketMatched
from tests.support.gateway import gateway_process
from tests.support.jobs import FEATURES
from tests.support.processes import ROOT, runebus

# The wallet's page keeps its label for the purpose `pull`, which old entries may have.
SHOP = re.compile(r'(?i)(?<![a-z])(shop|gacha|album|pity|pull(?!: "Card packs"))s?(?![a-z])')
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


@pytest.mark.long
@pytest.mark.parametrize("how", ["deleted", "left out"])
async def test_without_the_gacha_a_match_is_made_and_no_shop_shows(
    how, request, url, client, tmp_path, monkeypatch
):
    if how == "deleted":
        request.getfixturevalue("deleted")
    flags = () if how == "deleted" else ("--without", "gacha")
    with gateway_process(url, "--archive", tmp_path / "archive", *flags, command=["up"]) as up:
        assert (await client.send("profile.0.ann", PlayBot("tcg"), actor="player.0.ann")).ok
        async for record in client.follow("profile.0.ann"):
            if any(events_in(record, TicketMatched)):
                break
        shown = {"ready": up.ready, **served(up.url)}
        for words in ("status", "content status", "tables"):
            shown[words] = runebus(*words.split(), "--redis", url).stdout.replace(str(tmp_path), "")
    # With no store to ask, only the variable can tell it.
    monkeypatch.setenv("RUNEBUS_WITHOUT", " ".join(flags[1:]))
    shown["--help"] = runebus("--help").stdout

    assert all("ledger" in shown[words] for words in ("ready", "status", "content status", "--help"))
    assert any(path.endswith(".js") and text for path, text in shown.items())
    assert {where: found[0] for where, text in shown.items() if (found := SHOP.search(text))} == {}


@pytest.mark.long
def test_without_the_gacha_the_demos_duel_is_still_played_and_paid(deleted, url):
    screen = runebus("demo", "--redis", url).stdout
    assert "They are paid" in screen
    # The ledger's account of that name takes the price of offers too.
    assert not SHOP.search(screen.replace("Runes in shop: 0", ""))


@pytest.mark.long
def test_a_command_does_not_bring_back_what_the_server_leaves_out(url):
    with gateway_process(url, "--without", "gacha", command=["serve", "gateway"]):
        refused = runebus("shop", "starter", "player.0.ann", "--redis", url, status=1)
        assert "leaves out gacha" in refused.stderr
        refused = runebus("queue", "bot", "player.0.ann", "tcg", "--deck", "mine", "--redis", url, status=1)
        assert "this server keeps no decks" in refused.stderr


@pytest.mark.long
def test_the_cores_commands_work_with_no_feature_at_all(url, monkeypatch):
    monkeypatch.setenv("RUNEBUS_WITHOUT", ",".join(FEATURES))
    screen = runebus("demo", "--redis", url).stdout
    assert "no differences" in screen
    played = re.search(r"match\.0\.\w+", screen)[0]
    fork = re.search(r"match\.0\.\w+", runebus("fork", played, "--at", 3, "--json", "--redis", url).stdout)[0]
    aborted = runebus("abort", fork, "--why", "a test", "--by", "ada", "--json", "--redis", url)
    assert json.loads(aborted.stdout) == {"match": fork, "by": "operator.ada"}
    refused = runebus("play", "elementar", "--server", "http://127.0.0.1:1", status=1)
    assert "no service that finds matches" in refused.stderr
