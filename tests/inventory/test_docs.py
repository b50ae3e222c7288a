from runebus.features.inventory.service import SERVICE
from runebus.host.content.project import VARIABLE
from runebus_contracts import inventory as m
from runebus_contracts.match import CreateMatch
from tests.inventory.shop import ANN, EVE, INVENTORY, Shop
from tests.support.docs import code_blocks


def test_the_three_files_put_a_card_back_on_sale(tmp_path, monkeypatch):
    for block in code_blocks("docs/features/inventory.md", "toml"):
        file = tmp_path / block.splitlines()[0].removeprefix("# ")
        file.parent.mkdir(parents=True)
        file.write_text(block)
    monkeypatch.setenv(VARIABLE, str(tmp_path / "content"))
    shop = Shop(SERVICE)
    shop.advance(max(1_780_000_000 - shop.now // 1000, 0))
    assert shop.ask(m.BuyOffer("spring_sale")).ok
    assert shop.ask(m.EquipItem("midnight_back")).ok


def test_the_presents_service_gives_one_present_for_two_matches_in_a_week():
    example = {}
    exec(code_blocks("docs/services/bundles.md", "python")[0], example)
    shop = Shop(example["SERVICE"])
    for match in ("match.0.first", "match.0.second"):
        assert shop.ask(CreateMatch("race", (ANN, "bot.random")), EVE, match).ok
    assert (shop.state(INVENTORY).items, shop.audit()) == ({"golden_rune": 1}, [])
