from collections import Counter
from itertools import combinations
from random import Random

import pytest

from runebus.features.tournaments import swiss
from runebus.features.tournaments.swiss import pair_swiss
from runebus_domain.tournaments.schedules import Past, bracket, circle, in_seat_order, why_not_swiss

NEW = Past(0, frozenset(), (), False)


def play_swiss(entrants, rounds, seed):
    random, past = Random(seed), [NEW] * entrants
    for round in range(1, rounds + 1):
        groups = pair_swiss(dict(enumerate(past)), rounds - round)
        assert groups
        assert why_not_swiss(groups, dict(enumerate(past))) is None
        for group in [in_seat_order(each, past) for each in groups]:
            if len(group) == 1:
                past[group[0]] = past[group[0]]._replace(halves=past[group[0]].halves + 2, had_bye=True)
                continue
            halves = random.randrange(3)
            for own, other, gain, seat in ((*group, halves, 1), (*group[::-1], 2 - halves, -1)):
                was = past[own]
                past[own] = Past(was.halves + gain, was.met | {other}, (*was.seats, seat), was.had_bye)
        yield past


@pytest.mark.parametrize(("entrants", "rounds"), [(16, 5), (33, 9), (101, 10)])
def test_nobody_meets_twice_and_who_moves_first_stays_balanced(entrants, rounds):
    for past in play_swiss(entrants, rounds, seed=entrants):
        assert all(len(each.met) == len(each.seats) for each in past)
        assert all(abs(sum(each.seats)) <= 2 and abs(sum(each.seats[-3:])) < 3 for each in past)
    assert sum(each.had_bye for each in past) == rounds * (entrants % 2)


@pytest.mark.parametrize(("entrants", "rounds"), [(5, 5), (6, 4), (6, 5), (8, 7), (10, 9)])
def test_a_small_field_keeps_its_later_rounds_possible(entrants, rounds):
    for seed in range(10):
        assert len(list(play_swiss(entrants, rounds, seed))) == rounds


def test_equals_meet_and_the_last_who_has_had_no_bye_gets_it():
    halves = [4, 2, 4, 0, 2, 0, 1]
    field = {seed: NEW._replace(halves=each, had_bye=each == 0) for seed, each in enumerate(halves)}
    assert pair_swiss(field, 0) == [(0, 2), (1, 4), (3, 5), (6,)]


def test_the_search_widens_when_all_neighbours_have_been_met(monkeypatch):
    monkeypatch.setattr(swiss, "NEIGHBOURS", 1)
    field = dict.fromkeys(range(20), NEW) | {
        0: NEW._replace(met=frozenset({1})),
        1: NEW._replace(met=frozenset({0})),
    }
    assert why_not_swiss(pair_swiss(field, 0), field) is None


def test_two_triangles_cannot_be_paired_and_the_decider_believes_it():
    field = {seed: NEW._replace(met=frozenset(range(3, 6) if seed < 3 else range(3))) for seed in range(6)}
    assert pair_swiss(field, 0) == []
    assert why_not_swiss([], field) is None


@pytest.mark.parametrize(
    ("groups", "fault"),
    [
        ([], "can be paired"),
        ([(0, 2), (1, 3)], "exactly once"),
        ([(0, 2), (1, 3), (3,)], "exactly once"),
        ([(0, 2), (1, 3), (4,)], "nobody gets two"),
        ([(0,), (1,), (2,), (3, 4)], "at most one bye"),
        ([(0, 1), (2, 4), (3,)], "meet twice"),
    ],
)
def test_pairs_from_elsewhere_are_checked(groups, fault):
    field = dict.fromkeys(range(5), NEW) | {
        0: NEW._replace(met=frozenset({1})),
        4: NEW._replace(had_bye=True),
    }
    assert fault in why_not_swiss(groups, field)


@pytest.mark.parametrize("entrants", [2, 3, 4, 7, 10, 31, 32])
def test_in_a_round_robin_each_pair_meets_once_and_first_moves_are_shared(entrants):
    groups = [group for round in range(1, entrants + entrants % 2) for group in circle(entrants, round)]
    pairs = [group for group in groups if len(group) == 2]
    assert sorted(tuple(sorted(pair)) for pair in pairs) == list(combinations(range(entrants), 2))
    assert set(Counter(first for first, _ in pairs).values()) <= {(entrants - 1) // 2, entrants // 2}


def test_a_bracket_spreads_its_byes():
    assert bracket(6) == [(0,), (3, 4), (1,), (2, 5)]
    assert all(sorted(sum(bracket(n), ())) == list(range(n)) and () not in bracket(n) for n in range(2, 70))
