import pytest

from runebus.host.content.loading import load_content
from runebus.host.content.text import FileError
from runebus_contracts.bundles import Bundle
from runebus_contracts.match import EVENTS, CreateMatch, Redo, Resign, Undo
from runebus_contracts.matchmaking import AchievementEarned, CountDeeds
from runebus_contracts.messages import type_name
from runebus_domain import matchmaking
from runebus_domain.kernel import GoalCounter
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.moves import waiting_seats
from tests.matchmaking.live import ANN, BOB, CONTENT, GAMES
from tests.matchmaking.world import PUBLISHED

MATCH = "match.0.m"


def begin(world, game, seed=1):
    assert world.send(MATCH, CreateMatch(game, (ANN, BOB), seed=seed, mode="casual")) is None


def move(world):
    match = world.state(MATCH)
    game, content = GAMES[match.created.game], PUBLISHED[match.created.game]
    seat, dice = waiting_seats(game, match, content)[0], Dice(str(len(world.changes[MATCH])))
    command = bot_move(next(iter(bots_of(game).values())), game, match, seat, content, dice)
    assert world.send(MATCH, command, match.created.seats[seat]) is None
    return world.logs["match"][-1]


def deeds(world):
    counter = GoalCounter(world.state(MATCH).created, CONTENT.achievements)
    for record in world.logs["match"]:
        counter.see(record)
    return counter.by_actor()


@pytest.mark.parametrize(
    ("after", "kills"), [((), 1), ((Undo,), 0), ((Undo, Redo), 1), ((Undo, Redo, Undo), 0)]
)
def test_an_undone_kill_earns_nothing_and_a_redone_one_counts_once(world, after, kills):
    begin(world, "elementar")
    record = move(world)
    while not any(event["type"] == "unit_attacked" and not event["hp_after"] for event in record.events):
        record = move(world)
    for command in (*after, Resign):
        assert world.send(MATCH, command(), record.actor) is None
    assert deeds(world)[record.actor] == {
        "veteran": 1,
        **dict.fromkeys(["first_blood", "rampage"] * kills, 1),
    }


def test_the_fallen_of_an_army_count_for_its_enemy(world):
    begin(world, "army")
    while world.state(MATCH).finished is None:
        move(world)
        world.wait(1)
    turns = [event for record in world.logs["match"] for event in record.events]
    fallen = [each[0] for event in turns for each in event.get("fallen", ())]
    assert [deeds(world)[each]["warlord"] for each in (ANN, BOB)] == [fallen.count(1), fallen.count(0)]


def test_a_duels_summons_and_kills_go_to_the_right_seats(world):
    begin(world, "tcg")
    while world.state(MATCH).finished is None:
        move(world)
    events = [(e["type"], e["who"]["seat"]) for r in world.logs["match"] for e in r.events if e.get("who")]
    counted = deeds(world)[ANN]
    assert counted["summoner"] == events.count(("unit_summoned", 0))
    assert counted["tarnished"] == events.count(("unit_defeated", 1))


def test_a_career_adds_up_a_single_match_does_not_and_each_is_earned_once(world):
    for number in range(4):
        world.send(
            "profile.0.ann", CountDeeds(f"match.0.m{number}", {"warlord": 40, "rampage": 4, "gone": 1})
        )
    assert world.events("profile", AchievementEarned) == [
        AchievementEarned("warlord", "Warlord", "match.0.m2", Bundle({"runes": 2_500}))
    ]
    assert world.profile(ANN).progress == {"warlord": 120, "rampage": 4}


def test_every_bundled_achievement_names_an_event_that_exists():
    for each in CONTENT.achievements.values():
        assert each.event in map(type_name, GAMES[each.game].events if each.game else EVENTS)


def test_an_achievement_that_credits_a_seat_must_say_where_it_is(tmp_path):
    (tmp_path / "terms.toml").write_text((matchmaking.CONTENT.path / "terms.toml").read_text())
    (tmp_path / "achievements.toml").write_text('[a]\nname="A"\ntext="B"\nevent="c"\ncredit="seat"\n')
    with pytest.raises(FileError, match=r"achievements\.toml.*`seat` goes with"):
        load_content(matchmaking.CONTENT, tmp_path)
