import random

import pytest

from runebus_contracts.matchmaking_tickets import Skill, Ticket
from runebus_domain.matchmaking.lobby import rounds
from runebus_domain.matchmaking.lobby.nearest import gap
from runebus_domain.matchmaking.lobby.ordered import Ordered
from runebus_domain.matchmaking.lobby.rounds import play_round, reach_time
from runebus_domain.matchmaking.lobby.waiting import Waiting
from tests.matchmaking.live import CONTENT

TERMS = CONTENT.terms.queue


def ticket(name, mu, since=0, arena=0, avoid=()):
    return Ticket(
        name, 1, "queue.0.x", since, skill=Skill(mu, 1), arena=arena, avoid=avoid, avoid_until=10**9
    )


def played(tickets, at, seats=2):
    result = play_round(Waiting.of(tickets), seats, TERMS, at)
    return ["".join(each.player for each in table) for table in result.tables], result.due


def test_the_oldest_ticket_takes_the_nearest_in_skill():
    tickets = [ticket("a", 25_000, 5), ticket("b", 26_000, 1), ticket("c", 25_100, 6)]
    assert played(tickets, 10) == (["bc"], None)


def test_among_equals_the_longest_wait_goes_first():
    assert played([ticket(name, 25_000, -ord(name) + 200) for name in "abcde"], 200) == (["ed", "cb"], None)


def test_the_window_widens_and_the_next_round_is_exactly_when_it_reaches():
    tickets = [ticket("a", 25_000), ticket("b", 32_000, 9_000)]
    assert [played(tickets, at) for at in (9_999, 10_000)] == [([], 10_000), (["ab"], None)]


def test_the_same_arena_comes_before_a_closer_skill_in_another():
    tickets = [ticket("a", 25_000, 0, 2), ticket("b", 25_000, 1, 3), ticket("c", 29_000, 2, 2)]
    assert played(tickets, 60_000)[0] == ["ac"]


def test_no_two_at_a_table_have_met_too_often():
    tickets = [ticket("a", 0, 0), ticket("b", 1, 1, avoid=("c",)), ticket("c", 2, 2), ticket("d", 3, 3)]
    assert played(tickets, 10, seats=3)[0] == ["abd"]


def test_a_long_queue_is_paired_in_rounds_that_follow_at_once(monkeypatch):
    monkeypatch.setattr(rounds, "MAX_TABLES", 2)
    assert played([ticket(name, 0) for name in "abcdef"], 7) == (["ab", "cd"], 7)


@pytest.mark.parametrize("seed", range(30))
def test_a_round_gives_the_tables_that_a_search_of_every_ticket_would(seed):
    chance = random.Random(seed)
    seats, at = chance.choice([2, 3, 4]), 6_000
    skills = chance.sample(range(400_000), 80)
    tickets = [
        ticket(f"{n:02}", mu, chance.randrange(at), chance.randrange(4)) for n, mu in enumerate(skills)
    ]
    left, expected = sorted(tickets, key=lambda each: (each.since, each.player)), []
    for oldest in list(left):
        others = [each for each in left if each != oldest]
        near = sorted(others, key=lambda each: (gap(oldest, each, TERMS), each.since))[: seats - 1]
        if oldest in left and len(near) == seats - 1 and reach_time(oldest, near[-1], TERMS) <= at:
            expected.append("".join(each.player for each in (oldest, *near)))
            left = [each for each in others if each not in near]

    tables, due = played(tickets, at, seats)
    assert tables == expected
    assert (played(left, due - 1, seats)[0], bool(played(left, due, seats)[0])) == ([], True)


@pytest.mark.parametrize("seed", range(4))
def test_the_sorted_set_agrees_with_a_sorted_list_and_keeps_its_past(seed, monkeypatch):
    # Narrow nodes make the tree deep.
    monkeypatch.setattr("runebus_domain.matchmaking.lobby.ordered.WIDTH", 4)
    chance = random.Random(seed)
    model = {chance.randbytes(8) for _ in range(seed * 300)}
    tree, past = Ordered.of(model), []
    for step in range(4_000):
        if model and chance.random() < (0.2 if step < 1_500 else 0.85):
            model.remove(key := min(model) if step % 2 else chance.choice(list(model)))
            tree = tree.remove(key)
        else:
            model.add(key := chance.randbytes(8))
            tree = tree.add(key)
        if step % 50 == 0:
            past.append((tree, sorted(model), key))
    for tree, keys, key in past:
        assert (list(tree), tree) == (keys, Ordered.of(keys))
        assert [*list(tree.below(key))[::-1], *tree.above(key)] == keys
        assert all(each >= key for each in tree.above(key))
        assert not keys or tree.last() == keys[-1]
        with pytest.raises(KeyError):
            tree.remove(b"none")
