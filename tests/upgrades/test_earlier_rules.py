import json

import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.matches import index
from runebus.matches.finding import MatchFinder
from runebus.matches.reader import MatchReader
from runebus.matches.stranding import refuse_to_strand
from runebus.operations.audit import audit
from runebus.testing import LawBroken, check_game
from runebus.web.listing import ui_files
from runebus_domain.kernel import ContentFolder, Refusal
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support.docs import code_blocks
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, codes, envelope, publish, stored, stream_key
from tests.upgrades.relay import ALONE, FASTER, FIRST, SECOND, Leap, New, Old, Ran, Step, Stepped

STEP = {"type": "step"}
CREATE = {"type": "create_match", "game": "relay", "seats": [ANN, BOB]}


async def play(client, match, moves, first=0):
    records = [await client.send(match, Step(), actor=(ANN, BOB)[n % 2]) for n in range(first, first + moves)]
    assert all(record.ok for record in records)
    return records[-1].events


async def test_a_match_is_played_loaded_forked_and_audited_by_the_rules_that_it_began_under(
    redis, client, serving
):
    async with serving([FIRST], snapshot_every=2):
        old = await client.create_match("relay", [ANN, BOB])
        await play(client, old, 3)
    games = {"relay": SECOND}
    snapshot = (await redis.get(stream_key(old, "snapshot"))).partition(b" ")[2]
    assert MatchDecider(games).read_snapshot(snapshot).state == Old(3, 3)

    async with serving([SECOND], snapshot_every=2):
        new, fork = await client.create_match("relay", [ANN, BOB]), await client.fork_match(old, 3)
        assert (await client.send(old, Leap(), actor=BOB)).error.code == "unknown_type"
        assert await play(client, new, 1) == [{"type": "ran", "metres": 2}]
        assert await play(client, fork, 1) == [{"type": "stepped", "total": 3}]
        assert (await play(client, old, 5, first=3))[-1]["type"] == "match_finished"

    reader = MatchReader(redis, games)
    assert [(await reader.step_at(each)).state.state for each in (old, new)] == [Old(8, 8), New(2, 1)]
    report = await audit(redis, [MatchDecider(games)])
    assert (report.redecided, report.folded_only, report.differences) == (13, 0, [])


async def test_a_match_reads_its_pinned_content_with_its_own_type(redis, client, serving, tmp_path):
    def with_content(game, shape, event, field):
        (folder := tmp_path / field).mkdir()
        (folder / f"{field}.json").write_text("5")
        decide = lambda state, command, turn: [event(getattr(turn.content, field))]  # noqa: E731
        return replace(game, content=ContentFolder(shape, folder), decide=decide)

    first = with_content(FIRST, Old, Stepped, "total")
    second = replace(with_content(ALONE, New, Ran, "metres"), earlier=(first,))
    async with serving([first]):
        old = await client.create_match("relay", [ANN, BOB])
    async with serving([second]):
        assert await play(client, old, 1) == [{"type": "stepped", "total": 5}]


async def test_new_rules_play_a_match_on_only_if_they_say_that_they_may(redis, serving):
    async with serving([FIRST]):
        await publish(redis, envelope("c", CREATE))
    async with serving([FASTER]):
        assert codes(await publish(redis, envelope("m", STEP))) == ["deferred"]
    async with serving([replace(FASTER, takes_over_rules=(1,))]):
        await eventually(lambda: redis.xrange(stream_key(), "2-0"))
    assert [(each.get("rules"), each["events"]) for each in await stored(redis)][1:] == [
        (2, [{"type": "stepped", "total": 2}])
    ]
    async with serving([FIRST]):
        assert codes(await publish(redis, envelope("n", STEP, BOB))) == ["deferred"]


async def test_a_start_that_would_strand_live_matches_names_them_and_the_ways_out(redis, client, serving):
    async with serving([FIRST]):
        live, ended = [await client.create_match("relay", [ANN, BOB]) for _ in range(2)]
        await play(client, ended, 8)
    for game in (FIRST, SECOND, replace(FASTER, takes_over_rules=(1,))):
        await refuse_to_strand(redis, {"relay": game})
    await refuse_to_strand(redis, {}, leave=True)

    with pytest.raises(RunebusError, match=r"(?s)`earlier`.*`takes_over_rules`.*runebus abort") as refusal:
        await refuse_to_strand(redis, {"relay": FASTER})
    assert (live in str(refusal.value), ended in str(refusal.value)) == (True, False)
    with pytest.raises(RunebusError, match=f"isn't installed, or --games leaves it out: {live}"):
        await refuse_to_strand(redis, {})

    async with serving([FASTER]):
        assert (await client.send(live, {"type": "abort_match", "reason": "old"}, actor="operator.eve")).ok
        await client.create_match("relay", [ANN, BOB])
    await refuse_to_strand(redis, {"relay": FASTER})
    with pytest.raises(RunebusError, match="rules 2 of relay, and rules 1 are installed, which are older"):
        await refuse_to_strand(redis, {"relay": FIRST})


async def test_finding_live_matches_passes_over_those_that_had_ended_at_the_last_look(
    redis, serving, monkeypatch
):
    looked_at, look = set(), index.PartitionIndex.drop_ended
    monkeypatch.setattr(index, "PAGE", 7)
    monkeypatch.setattr(
        index.PartitionIndex, "drop_ended", lambda *args: looked_at.update(args[1]) or look(*args)
    )
    streams = [f"match.0.m{number}" for number in range(30)]
    async with serving([FIRST]):
        await publish(redis, *(envelope("c", CREATE, stream=each) for each in streams))
        await publish(redis, *(envelope("r", {"type": "resign"}, stream=each) for each in streams[2:]))
        await publish(redis, envelope("c", CREATE, stream="match.0.last"))
        assert len(await MatchFinder(redis).unfinished()) == 3
        await publish(redis, envelope("r", {"type": "resign"}, stream=streams[0]), envelope("c", CREATE))
    looked_at.clear()
    found = {each.stream for each in await MatchFinder(redis).unfinished()}
    assert found == {streams[1], "match.0.last", "match.0.k3f9"}
    assert looked_at == {*found, streams[0]}


def test_an_earlier_versions_own_pages_are_served_beside_the_games(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "view.js").write_text(name)
    earlier = (replace(FIRST, web=tmp_path / "old"), ALONE)
    files = ui_files({"relay": replace(ALONE, rules=3, web=tmp_path / "new", earlier=earlier)}, {})
    assert [files[f"games/{name}/view.js"].read_text() for name in ("relay~1", "relay")] == ["old", "new"]
    installed = json.loads(files["installed.js"].removeprefix(b"export default").rstrip(b";\n"))
    assert installed["games"]["relay"]["earlier"] == [[1, "relay~1"], [2, "relay"]]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"earlier": FIRST}, "a tuple of games"),
        ({"earlier": (replace(FIRST, name="other"),)}, "the same name"),
        ({"earlier": (FASTER,)}, "rules 2 are not older"),
        ({"earlier": (FIRST, FIRST)}, "rules 1 twice"),
        ({"earlier": (FIRST,), "takes_over_rules": (1,)}, "rules 1 twice"),
        ({"takes_over_rules": True}, "a tuple of numbers"),
        ({"earlier": (replace(ALONE, rules=1),)}, "the same code"),
    ],
)
def test_the_kit_refuses_earlier_versions_that_are_not_well_formed(changes, cause):
    with pytest.raises((ValueError, RunebusError), match=cause):
        check_game(replace(ALONE, **changes), matches=1)


def test_the_manuals_examples_keep_the_laws():
    names = {}
    for block in code_blocks("docs/games/changing-rules.md", "python"):
        exec(block, names)
        check_game(names["GAME"], [{"goal": 12}], matches=1)


def test_the_kit_plays_the_earlier_versions_too():
    check_game(SECOND, matches=1)
    broken = replace(FIRST, decide=lambda state, command, turn: Refusal("no", "never"))
    with pytest.raises(LawBroken, match="under rules 1"):
        check_game(replace(ALONE, earlier=(broken,)), matches=1)
