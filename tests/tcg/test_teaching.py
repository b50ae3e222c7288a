import re

import pytest

from runebus.testing import Table
from runebus_contracts.match import MatchFinished
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model.commands import Equip, Plan, PlayCard, Summon
from runebus_domain.kernel import Refusal, Turn, plain
from runebus_domain.kernel.narration import narrate
from tests.tcg.duels import CARDS, CONTENT, ID, Duel, side, unit

TEACHING = GAME.teaching
STAKE_WORDS = re.compile(r"\brunes?\b|\bstake|\bloot|wallet", re.IGNORECASE)


def cautions(duel):
    return list(TEACHING.cautions(GAME.view(duel.state, 0), 0, CONTENT))


def ending(duel):
    result = duel.result
    return TEACHING.ending(
        GAME.view(duel.state, 0), MatchFinished(result.ranks, result.reason, (), (), "seed"), CONTENT
    )


def test_exactly_the_moves_that_lose_by_cards_are_cautioned_whichever_card_is_last():
    lost = spared = 0
    for name in CARDS:

        def position(deck=(), name=name):
            field = {0: "Wolf", 1: "Wolf", 2: unit("Vagabond", "Law of Regression"), 3: "Fia"}
            return Duel(side(field, [name], deck, ["Wolf"]), side(support="Boc the Seamster"))

        assert cautions(position(deck=["Wolf"])) == []
        warned = [each.move for each in cautions(position())]
        for move in GAME.legal_moves(position().state, 0, CONTENT):
            (duel := position()).send(move)
            assert (move in warned) == (duel.result is not None), (name, move)
            lost, spared = lost + (move in warned), spared + (move not in warned)
    assert min(lost, spared) > 100


def test_arming_the_last_card_is_cautioned():
    caution = cautions(Duel(side(hand=["Law of Regression"], deck=())))[-1]
    assert caution.move == Plan((f"hand:arm:{ID['Law of Regression']}",))


def test_a_plan_is_cautioned_while_a_foe_can_take_the_last_life_unopposed():
    struck = Duel(None, {4: "Wolf"})
    struck.round("", "4:light:4")
    blow = 2000 - struck.lives[0]

    def position(life=blow, ours=None, wolf=None, **more):
        return Duel(side(ours, life=life), {4: wolf or unit("Wolf")}, **more)

    (caution,) = cautions(position())
    assert caution.move is Plan
    assert f"Seat 1's Wolf in slot 4 can take your last {blow} life" in caution.text
    assert cautions(position(blow + 1, wolf=unit("Wolf", charged=True)))
    for safe in (
        position(blow + 1),
        position(ours={3: "Wolf"}),
        position(wolf=unit("Wolf", stamina=0)),
        position(round=1),
    ):
        assert cautions(safe) == []


def test_the_last_round_is_cautioned_for_the_seat_that_is_behind_and_its_end_is_explained():
    assert cautions(Duel(None, side(life=1500), round=50)) == cautions(Duel(side(life=1500), round=49)) == []
    duel = Duel(side(life=1500), round=50)
    assert "seat 1 has 500 more life than you" in cautions(duel)[0].text
    duel.round()
    assert ending(duel) == "Round 50 was the last, and seat 1 had more life: 2,000 to 1,500."


def test_the_other_endings_say_why():
    duel = Duel({0: "Wolf"}, side(life=1))
    duel.round("0:light:0")
    assert ending(duel) == "Attacks took the last of seat 1's life in round 2."
    duel = Duel(side(hand=["Wolf"], deck=()))
    duel.summon("Wolf", 0)
    assert ending(duel) == "Seat 0 had no card left in deck or hand, which loses the duel."
    duel = Duel(side({0: "Wolf"}, life=1), side({4: "Wolf"}, life=1))
    duel.round("0:light:0", "4:light:4")
    assert ending(duel).startswith("Both players ran out")


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (Plan(("0:block",)), "Wolf has no shield to block with"),
        (Plan(("0:light:4",)), "can only be aimed at slot 0 or 1"),
        (Plan(("0:move",)), "Wolf can only move to a free slot beside it: there is none"),
        (Equip(ID["Club"], 4), "only a Class can be equipped with Club, and you have none on your field"),
        (Summon(ID["Wolf"], 1), "Wolf stands in slot 1"),
        (Summon(ID["Fia"], 3), "Fia is not in your hand"),
        (PlayCard(ID["Spirit Calling Bell"]), "your deck has no spirits or Classes to take"),
    ],
)
def test_a_refusal_names_cards_and_slots_in_a_sentence(move, message):
    duel = Duel(side({0: "Wolf", 1: "Wolf"}, ["Club", "Wolf", "Spirit Calling Bell"]))
    refusal = GAME.decide(duel.state, move, Turn(0, CONTENT, duel.dice))
    assert isinstance(refusal, Refusal)
    assert refusal.message.endswith(message)


def test_every_legal_move_and_order_can_be_given_as_advice_in_words():
    field = {
        0: "Wolf",
        1: "Wolf",
        2: unit("Vagabond", "Law of Regression", "Flask of Crimson Tears"),
        4: "Fia",
    }
    duel = Duel(side(field, CARDS, CARDS, ["Wolf"]), side({0: "Troll"}, support="Boc the Seamster"))
    (template,) = GAME.templates(duel.state, 0, CONTENT)
    moves = [*GAME.legal_moves(duel.state, 0, CONTENT), *(Plan((each.value,)) for each in template.options)]
    said = {TEACHING.advice(GAME.view(duel.state, 0), 0, move, CONTENT) for move in moves}
    assert not [text for text in said if re.search(r"\d\d|\w:\w|None|[_\[]", text)]
    assert "Summon Beastman of Farum Azula to slot 1, and give up Wolf in slot 1" in said
    assert any(text.endswith("on seat 1, who has no unit in the way") for text in said)


def test_only_a_duel_for_runes_speaks_of_stakes_and_loot():
    table = Table(GAME, seed=1)
    table.play_out(["duellist", "duellist"])
    events = [event for change in table.changes for event in change.events][:-1]

    def told(staked):
        return "\n".join(plain(narrate(GAME, event, ("Ann", "Bob"), staked=staked)) for event in events)

    assert STAKE_WORDS.findall(told(False)) == []
    assert all(words in told(True) for words in ("stakes 2,000 runes", "runes of loot", "runes lost"))


def test_random_play_with_the_starter_deck_beats_the_beginners_opponent():
    setup = {"decks": [CONTENT.starter, "mistwood"]}
    bots = ["random", TEACHING.beginner_bot]
    assert sum(Table(GAME, setup, seed=seed).play_out(bots).ranks == (1, 2) for seed in range(10)) >= 7
