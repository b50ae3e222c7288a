import pytest
from msgspec import Struct
from msgspec.structs import replace

from runebus.cli.output.printing import say
from runebus.cli.play.prompt import ActionPrompt
from runebus_domain.kernel import Command, Option, Template
from tests.support import tally


class Buy(Command, frozen=True):
    goods: tuple[str, ...] = ()
    random: bool = False


class Order(Struct, frozen=True):
    card: int
    target: int


class Plan(Command, frozen=True):
    orders: tuple[Order, ...]


class Bid(Command, frozen=True):
    lot: str
    coins: tuple[int, ...]


GOODS = (Option("apple", "An apple", 10), Option("apricot", "An apricot", 20), Option("melon", "A melon", 45))
ORDERS = tuple(
    Option(Order(card, target), f"strike {target}", 1, name)
    for card, name in enumerate(("Wolf", "Bear", "Hare"))
    for target in (7, 8)
)
TEMPLATES = [
    Template(command=Buy(), field="goods", options=GOODS, fewest=1, most=8, budget=100),
    Template(command=Plan(()), field="orders", options=ORDERS, most=3, budget=2),
    *(
        Template(command=Bid(lot, ()), field="coins", options=(Option(5, "five"), Option(1, "one")), most=3)
        for lot in ("vase", "rug")
    ),
]


class Script:
    def __init__(self, lines):
        self.lines = list(lines)

    async def ask(self, prompt):
        say(prompt)
        return self.lines.pop(0)


async def typed(*lines):
    script = Script(lines)
    prompt = ActionPrompt(replace(tally.GAME, commands=(Buy, Plan, Bid)), script)
    command = await prompt.ask([Buy(random=True)], TEMPLATES, None)
    assert script.lines == []
    return command


@pytest.mark.parametrize(
    ("line", "goods"),
    [
        ("buy apple melon", "apple melon"),
        ("buy Apple 3, mel", "apple apple apple melon"),
        ("buy 3 1", "melon apple"),
        ("buy 2x2 1 x2", "apricot apricot apple apple"),
        ("buy durian", "durian"),
    ],
)
async def test_one_line_takes_names_numbers_and_counts(line, goods):
    assert (await typed(line))["goods"] == tuple(goods.split())


@pytest.mark.parametrize("lines", [["buy random"], ["buy", "apple", "RANDOM"]])
async def test_a_listed_move_is_one_word(lines):
    assert await typed(*lines) == {"type": "buy", "goods": (), "random": True}


async def test_options_are_listed_with_their_costs_and_the_budget_left(capsys):
    assert (await typed("buy", "apple 2", "melon", "back", "2", ""))["goods"] == ("apple", "apple", "apricot")
    screen = capsys.readouterr().out
    assert "3  A melon  (costs 45)" in screen
    assert "Goods (apple x2, melon; 35 of 100 left; Enter when done)" in screen


async def test_a_mistake_is_explained_and_keeps_the_earlier_picks(capsys):
    mistakes = ["melon 2", "ap", "9", "durian", "apple 999999999", "apple 0"]
    assert (await typed("buy", "melon", *mistakes, "melon", "apple"))["goods"] == ("melon", "melon", "apple")
    screen = capsys.readouterr().out
    for complaint in (
        "over the budget",
        "more than one",
        "'9' is not",
        "'durian' is not",
        "most 8",
        "least 1",
    ):
        assert complaint in screen


async def test_too_few_picks_or_cancel_lead_back_to_the_menu():
    assert await typed("buy", "", "buy", "apple", "cancel", "quit") is None


async def test_groups_are_asked_one_by_one_until_the_budget_is_spent(capsys):
    orders = (await typed("plan", "", "back", "1 2", "2", "3"))["orders"]
    assert orders == ({"card": 0, "target": 8}, {"card": 1, "target": 7})
    screen = capsys.readouterr().out
    assert "Pick only one for Wolf" in screen
    assert "Bear (1 of 2 left; Enter for none)" in screen
    assert "Hare" not in screen
    assert (await typed("plan 2 3"))["orders"] == orders


@pytest.mark.parametrize("lines", [["bid rug 1 5"], ["bid", "rug", "1 5", ""]])
async def test_other_fields_choose_the_template_and_numbers_stand_for_themselves(lines):
    assert await typed(*lines) == {"type": "bid", "lot": "rug", "coins": (1, 5)}
