"""Players' cards are stored without the default game's name, so it can't change under them."""

import pytest

from runebus.cli.commands.content import publish, rollback
from runebus.errors import RunebusError
from runebus.extension.cli import StoreFlags, run
from runebus.features.gacha.service import SERVICE
from runebus.host.content.catalogue import Catalogue
from runebus_contracts import gacha as m
from tests.gacha import arcade

TRINKETS = 'price = 5_000\n[items]\ngolden_rune = "any"\n[[tiers]]\nname = "any"\n'
REFUSAL = "shop: shop.toml: game: players have cards of tcg"


def test_the_default_game_changes_only_until_a_player_has_its_cards(url, tmp_path, monkeypatch):
    store, folder = StoreFlags(redis=url), tmp_path / "shop"
    arcade.write(folder, {"shop.toml": 'standard = "standard"', "banners/standard.toml": TRINKETS})

    def send(command):
        async def work(context):
            client = await context.client(of=["gacha"])
            assert (await client.send("album.0.ann", command, actor="player.0.ann")).ok

        run(store, work)

    send(m.OpenAlbum())
    publish("shop", folder, by="eve", store=store)
    rollback("shop", by="eve", store=store)
    send(m.TakeStarterPack())
    with pytest.raises(RunebusError, match=REFUSAL):
        publish("shop", folder, by="eve", store=store)
    with monkeypatch.context() as project:
        project.setenv("RUNEBUS_CONTENT", str(tmp_path))
        with pytest.raises(RunebusError, match=REFUSAL):
            run(store, lambda context: Catalogue([SERVICE]).check_project_against(context.store))
    publish("shop", SERVICE.content["shop"].path, by="eve", store=store)
