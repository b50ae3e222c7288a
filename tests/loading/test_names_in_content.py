import json
import shutil

import pytest

from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError
from runebus.host.games import find_game
from runebus_domain import matchmaking


@pytest.mark.parametrize(
    "name", ["Kim \U0001f469\u200d\U0001f680", "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"]
)
def test_a_card_may_have_a_real_name(tmp_path, name):
    content = find_game("tcg").content
    folder = shutil.copytree(content.path, tmp_path / "tcg")
    file = min(folder.rglob("weapons.json"))
    cards = json.loads(file.read_text())
    cards[0]["name"] = f"{name}\u200e "
    file.write_text(json.dumps(cards))
    assert f"name={name!r}" in repr(load_content(content, folder))


def test_a_blank_name_is_refused_in_any_content(tmp_path):
    folder = shutil.copytree(matchmaking.CONTENT.path, tmp_path / "matchmaking")
    file = folder / "achievements.toml"
    file.write_text(file.read_text().replace('name = "', 'name = "\u3164', 1))
    with pytest.raises(FileError, match=r"achievements.toml.*U\+3164 HANGUL FILLER"):
        load_content(matchmaking.CONTENT, folder)
