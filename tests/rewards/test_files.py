"""The content `rewards`, and a gift's list of players, as people save them."""

import shutil

import pytest

from runebus.errors import RunebusError
from runebus.features.matchmaking.service import SERVICE as MATCHMAKING
from runebus.features.rewards.commands.player_list import read_player_list
from runebus.features.rewards.service import SERVICE
from runebus.host.content.catalogue import Catalogue
from runebus.host.deployment import find_deployment

QUEST = '[q]\nname = "Q"\ntext = "Do it."\nevent = "match_finished"\ncredit = "winner"\n'
PAYS = "reward = { currencies = { runes = 5 } }\n"


def check(tmp_path, service, file, text):
    shutil.copytree(service.content[service.name].path, tmp_path / "draft")
    (tmp_path / "draft" / file).write_text(text)
    catalogue = Catalogue(list(find_deployment().services.values()))
    catalogue.check({service.name: catalogue.blob(service.name, tmp_path / "draft")})


@pytest.mark.parametrize(
    ("file", "text", "told"),
    [
        ("daily.toml", QUEST, r"daily\.toml: q: `reward` is missing"),
        ("daily.toml", QUEST + "reward = {}", r"daily\.toml: q\.reward: expected at least one"),
        ("daily.toml", QUEST + "reward = { runes = 5 }", r"daily\.toml: q\.reward.*runes"),
        ("weekly.toml", QUEST + PAYS.replace("runes", "gems"), r"weekly\.toml: q\.reward\.currencies\.gems"),
        ("weekly.toml", QUEST + PAYS.replace("5", "0"), r"weekly\.toml: q\.reward\.currencies\.runes"),
        ("daily.toml", QUEST + "reward.items.hat = 1", r"daily\.toml: q\.reward\.items\.hat: no item"),
        ("daily.toml", QUEST.replace("finished", "finshed") + PAYS, r"daily\.toml: q\.event.*match_finished"),
        ("daily.toml", QUEST + PAYS + "where = { rank = 1 }", r"daily\.toml: q\.where.*did you mean ranks"),
        ("daily.toml", QUEST + PAYS + 'game = "chess"', r"daily\.toml: q\.game"),
        ("streak.toml", "rewards = [{ packs = { moon = 1 } }]", r"streak\.toml: rewards\[0\]\.packs\.moon"),
        ("streak.toml", "rewards = [{ packs = { standard = 1 } }, {}]", r"streak\.toml: rewards\[1\]"),
        ("streak.toml", "", r"streak\.toml: `rewards` is missing"),
        ("terms.toml", "min_moves = 0", r"terms\.toml: min_moves"),
        ("quests.toml", QUEST + PAYS, r"quests\.toml: no content has this name"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_key(tmp_path, file, text, told):
    with pytest.raises(RunebusError, match=told):
        check(tmp_path, SERVICE, file, text)


def test_an_achievements_reward_is_checked_too(tmp_path):
    with pytest.raises(RunebusError, match=r"achievements\.toml: q\.reward\.currencies\.gems"):
        check(tmp_path, MATCHMAKING, "achievements.toml", QUEST + PAYS.replace("runes", "gems"))


def listed(tmp_path, data, column=None):
    (path := tmp_path / "players.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return [each.text for each in read_player_list(path, column).entries]


@pytest.mark.parametrize(
    "data",
    [
        "Zoë\nLee, Jo",
        "\ufeff Zoë \r\n\r\nLee, Jo\r\n",
        'Zoë,,\n"Lee, Jo",,\n,,\n',
        "Zoë\nLee, Jo\n".encode("utf-16"),
        "Players\nZoë\nLee, Jo\n",
        'rank,Player ID,note\n1,Zoë,"two\nlines"\n2,"Lee, Jo",\n',
        "sep=;\nWinners, December\n\nName;Score\nZoë;1,5\n;\nName;Score\nLee, Jo;2\n",
        "name\tactor\nZ\tZoë\nJ\tLee, Jo\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, data):
    assert listed(tmp_path, data) == ["Zoë", "Lee, Jo"]


def test_a_column_is_chosen_by_its_heading_or_its_number_and_an_empty_cell_is_kept(tmp_path):
    assert listed(tmp_path, "name,winner\nCup,Zoë\nShield,\n", "Winner") == ["Zoë", ""]
    assert listed(tmp_path, "1;Zoë\n2;Name\n", "2") == ["Zoë", "Name"]


@pytest.mark.parametrize(
    ("data", "column", "told"),
    [("\n\n", None, "lists no player"), ("player\n", None, "lists no player"), ("a,b", "c", "no column has")],
)
def test_a_list_that_cannot_be_used_says_why(tmp_path, data, column, told):
    with pytest.raises(RunebusError, match=told):
        listed(tmp_path, data, column)
