import hashlib
from collections import Counter

import pytest

from runebus_domain.kernel.dice import Dice, seed_hash


def test_rolls_are_pinned_for_ever():
    dice = Dice("7")
    assert [dice.below(1_000_000, "bleed", 3, slot) for slot in range(4)] == [698668, 124528, 779905, 902559]
    assert dice.shuffled("abcdef", "deck") == tuple("cabfde")


def test_a_roll_is_the_documented_hash():
    key = hashlib.blake2b(b"seed", digest_size=32).digest()
    digest = hashlib.blake2b(b'["bleed",3]', key=key, digest_size=16).digest()
    assert Dice("seed").below(1000, "bleed", 3) == int.from_bytes(digest, "big") % 1000
    assert seed_hash("seed") == hashlib.sha256(b"seed").hexdigest()


def test_labels_that_only_look_alike_roll_apart():
    labels = [("a", "b"), ("ab",), ("a,b",), (1,), ("1",), ()]
    assert len({Dice("7").below(2**64, *label) for label in labels}) == len(labels)


def test_every_order_of_a_shuffle_is_as_likely():
    counts = Counter(Dice("7").shuffled("abc", number) for number in range(6_000))
    assert len(counts) == 6
    assert all(880 < count < 1_120 for count in counts.values())


def test_a_chance_of_0_never_hits_and_one_of_100_always_does():
    hits = {
        percent: sum(Dice("7").chance(percent, number) for number in range(2_000)) for percent in (0, 25, 100)
    }
    assert (hits[0], hits[100]) == (0, 2_000)
    assert 420 < hits[25] < 580


def test_there_is_no_picking_from_nothing():
    with pytest.raises(ValueError, match="sides"):
        Dice("7").pick([], "target")
