import pytest

from clans import messages as m
from clans.clan import CLAN, MAX_MEMBERS
from clans.membership import MEMBERSHIP
from runebus.testing import given

ANN, BOB = "player.0.ann", "player.0.bob"
RED, BLUE = "clan.0.red", "clan.0.blue"
FOUNDED = (m.ClanFounded("Red"), m.PlayerApplied(ANN), m.MemberAdmitted(ANN))


def anns_membership(*events):
    return given(MEMBERSHIP, *events, stream="membership.0.ann", at=1_000)


def test_a_founder_applies_to_a_clan_with_a_tidy_name():
    founding = given(CLAN).when(m.Found("\ufeff Cafe\u0301  Noir "), actor=ANN)
    founding.then(m.ClanFounded("Café Noir"), m.PlayerApplied(ANN))
    founding.when(m.Found("Another"), actor=BOB).then_refused("clan_exists")


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\u202eb", "a\x00b", "x" * 33])
def test_a_name_must_be_short_and_visible(name):
    given(CLAN).when(m.Found(name), actor=ANN).then_refused("bad_name")


def test_applicants_count_towards_the_size_limit():
    others = [m.PlayerApplied(f"player.0.p{number}") for number in range(MAX_MEMBERS - 2)]
    last = given(CLAN, *FOUNDED, *others).when(m.Join(), actor=BOB).then(m.PlayerApplied(BOB))
    last.when(m.Join(), actor="player.0.late").then_refused("clan_full")


def test_a_clan_ends_with_its_last_member_and_still_takes_a_late_win():
    ended = given(CLAN, *FOUNDED).when(m.Remove(ANN), actor=m.SENDER)
    ended.then(m.MemberRemoved(ANN), m.ClanEnded())
    ended.when(m.Join(), actor=BOB).then_refused("unknown_clan")
    ended.when(m.AddWin(ANN, "match.0.a"), actor=m.SENDER).then_state(wins=1)


def test_only_players_join_and_only_the_service_removes_them():
    clan = given(CLAN, *FOUNDED)
    clan.when(m.Join(), actor="operator.ada").then_refused("forbidden")
    clan.when(m.Remove(ANN), actor=BOB).then_refused("forbidden")
    anns_membership(m.Entered(RED, 0)).when(m.Leave(), actor=BOB).then_refused("forbidden")


def test_a_player_enters_another_clan_only_once_the_last_has_removed_them():
    member = anns_membership(m.Entered(RED, 0))
    member.when(m.Enter(BLUE), actor=m.SENDER).then(m.EntryDeclined(BLUE))
    leaving = member.when(m.Leave(), actor=ANN).then(m.Left(RED, 1_000))
    leaving.when(m.Enter(BLUE), actor=m.SENDER).then(m.EntryDeclined(BLUE))
    free = leaving.when(m.Release(RED), actor=m.SENDER)
    free.when(m.Enter(BLUE), actor=m.SENDER).then(m.Entered(BLUE, 1_000))


@pytest.mark.parametrize(("at", "clan"), [(99, None), (100, RED), (199, RED), (200, None), (300, BLUE)])
def test_a_late_win_is_for_the_clan_of_its_time(at, clan):
    moved = anns_membership(m.Entered(RED, 100), m.Left(RED, 200), m.Released(), m.Entered(BLUE, 300))
    moved.when(m.RecordWin("match.0.a", at), actor=m.SENDER).then(m.WinRecorded("match.0.a", at, clan))
