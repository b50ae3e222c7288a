from datetime import UTC, datetime

import pytest

from runebus.errors import RunebusError
from runebus.host.content.catalogue import Catalogue
from runebus.host.deployment import find_deployment
from runebus_domain.kernel import ContentError
from tests.leaderboards.arena import content_of

MONTHLY = '[tcg]\nstarts = 2027-01-01\nevery = "month"\n'
BOARD = '[b]\nname = "B"\ntext = "B"\nscore = "sum"\n'
OF_GAME = BOARD + 'event = "added"\ncredit = "actor"\n'
OF_WALLET = BOARD + 'kind = "wallet"\nevent = "runes_credited"\n'
RUNE = "reward = { currencies = { runes = 1 } }"


def ms(text):
    return text and int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()) * 1000


@pytest.mark.parametrize(
    ("at", "period"),
    [
        ("2027-01-31T17:59:59", None),
        ("2027-01-31T18:00", (1, "2027-01-31T18:00", "2027-02-28T18:00")),
        ("2027-02-28T18:00", (2, "2027-02-28T18:00", "2027-03-31T18:00")),
        ("2028-02-29T17:00", (13, "2028-01-31T18:00", "2028-02-29T18:00")),
        ("2028-03-01", (14, "2028-02-29T18:00", "2028-03-10")),
        ("2028-03-24", (16, "2028-03-24", "2028-04-07")),
        ("2040-01-01", (17, "2028-04-07", None)),
    ],
)
def test_periods_follow_the_calendar_and_are_numbered_on_through_changes(at, period):
    then = 'then = [{ starts = "2028-03-10", every = "2 Weeks" }, { starts = 2028-04-07 }]'
    text = f'[tcg]\nstarts = 2027-01-31T19:00:00+01:00\nevery = "monthly"\n{then}'
    found = content_of(seasons=text).seasons["tcg"].period_at(ms(at))
    assert found == (period and (period[0], ms(period[1]), ms(period[2])))


@pytest.mark.parametrize(
    ("file", "text", "told"),
    [
        ("seasons", MONTHLY.replace("tcg", "tgc"), "is not an installed game"),
        ("seasons", '[tcg]\nevery = "month"', "tcg.starts: expected the start of the first season"),
        ("seasons", MONTHLY.replace("month", "fortnight"), "tcg.every: expected a length"),
        ("seasons", MONTHLY.replace("-01\n", "-01T10:00:00\n"), "tcg.starts: .* has no time zone"),
        ("seasons", MONTHLY + "ends = 2028-01-01", "tcg.ends: a ladder is always in a season"),
        (
            "seasons",
            MONTHLY + "then = [{ starts = 2026-01-01 }]",
            r"tcg.then\[0\].starts: expected a time after",
        ),
        ("seasons", MONTHLY + "reset = { keep_percent = 150 }", "tcg.reset.keep_percent"),
        (
            "seasons",
            MONTHLY + "rewards = [{ top = 1, reward = {} }]",
            r"tcg.rewards\[0\].reward: expected at",
        ),
        (
            "seasons",
            MONTHLY + f"rewards = [{{ top = 9, {RUNE} }}, {{ top = 1, {RUNE} }}]",
            r"rewards\[1\].top",
        ),
        ("boards", OF_GAME.replace("[b]", "[ladder-x]"), "ladder-x: ids that begin"),
        (
            "boards",
            OF_GAME + f"rewards = [{{ top = 1, {RUNE} }}]",
            "b.rewards: they are paid when a period ends",
        ),
        ("boards", OF_GAME + 'every = "week"', "b.starts: expected the start of the first period"),
        ("boards", OF_GAME.replace("added", "addedd"), "b.event: .* did you mean added"),
        ("boards", OF_GAME + 'value = "amont"', "b.value: .* did you mean amount"),
        ("boards", OF_GAME + 'seat = "seat"', "b.seat: "),
        ("boards", OF_GAME + 'player = "seat"', "b.player: it goes with `kind`"),
        ("boards", BOARD + 'event = "added"', "b.credit: expected who gets"),
        ("boards", OF_WALLET + 'value = "purpose"', "b.value: expected the path of a whole number"),
        ("boards", OF_WALLET + 'player = "amount"', "b.player: expected the path of a player"),
        ("boards", OF_WALLET + 'credit = "actor"', "b.credit: it is for a game's events"),
        ("boards", OF_WALLET.replace('"sum"', '"best"'), "b.value: without one each event is worth 1"),
        ("boards", OF_WALLET.replace("wallet", "walet"), "b.kind: .* did you mean wallet"),
        ("boards", OF_WALLET.replace("wallet", "match"), "b.kind: leave it out"),
        ("boards", BOARD + 'kind = "pairing"\nevent = "step_reported"', "b.player: no player owns a pairing"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_key(file, text, told):
    with pytest.raises(ContentError, match=rf"^{file}\.toml: .*{told}"):
        content_of(**{file: text})


def test_a_reward_that_names_an_unknown_item_is_refused(tmp_path):
    (tmp_path / "seasons.toml").write_text(
        MONTHLY + "rewards = [{ top = 1, reward = { items = { x = 1 } } }]"
    )
    catalogue = Catalogue(list(find_deployment().services.values()))
    with pytest.raises(RunebusError, match=r"seasons.toml: tcg.rewards\[0\].reward.items.x: no item"):
        catalogue.check({"leaderboards": catalogue.blob("leaderboards", tmp_path)})
