"""What fuzzing has found. Each of these was a dead letter, a worker that hung, or a poisoned queue."""

import json

import pytest

from runebus_contracts.ids import partition_of
from tests.fuzz.corpus import positions


def answer(target, name, **changes):
    """Change fields, given as `ticket__terms__mode`, of a command that matchmaking really sent."""
    start, good = positions()[target][name][0]
    envelope = json.loads(json.dumps(good))
    for path, value in changes.items():
        *parents, field = path.split("__")
        node = envelope["command"]
        for parent in parents:
            node = node[parent]
        node[field] = value
    world = start.copy()
    record = world.take(partition_of(good["stream"]), json.dumps(envelope).encode())
    world.settle()
    return record.error and record.error.code


@pytest.mark.parametrize(
    ("target", "name", "changes", "code"),
    [
        # A reactor read the fields of a command that was refused for lacking them.
        ("album", "copy_deck", {"cause": 1e308}, "bad_command"),
        ("wallet", "capture", {"hold": None}, "bad_command"),
        ("queue", "enter_ticket", {"ticket__terms__mode": "a.b"}, "bad_command"),
        # A ticket was let in, and then every round of its queue failed or hung.
        ("queue", "enter_ticket", {"ticket__terms__turn_seconds": 0}, "bad_command"),
        ("queue", "enter_ticket", {"ticket__player": "ladder"}, "bad_command"),
        ("queue", "enter_ticket", {"ticket__player": "a.0.b"}, "bad_command"),
        ("queue", "enter_ticket", {"ticket__arena": 10**6}, "bad_command"),
        # One field didn't agree with another, or with the state.
        ("invitation", "enter_ticket", {"ticket__terms__bots": ["random"]}, "invitation_full"),
        ("profile", "seat_player", {"seats": ["a.b", "c.d"]}, "bad_seats"),
        ("pairing", "report_finish", {"ranks": [1, 1, 1]}, "bad_seats"),
        ("pairing", "report_finish", {"loot": []}, "bad_seats"),
    ],
)
def test_a_malformed_command_in_a_services_name_is_refused(target, name, changes, code):
    assert answer(target, name) is None
    assert answer(target, name, **changes) == code
