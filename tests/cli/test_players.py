"""Commands that take a player."""

import json

import pytest

from runebus.gateway.accounts.directory import Directory
from tests.support.wire import BOB


@pytest.fixture
async def ada(redis):
    return (await Directory(redis).create("Ada Lovelace")).actor


@pytest.mark.long
def test_a_name_reaches_its_actors_wallet_and_profile(cli, ada):
    cli("ledger", "grant", "ada lovelace", 500, "--why", "welcome")
    cli("queue", "confirm", "Ada Lovelace")

    statement = json.loads(cli("ledger", "statement", "Ada Lovelace", "--json").stdout)
    assert (statement["player"], statement["balance"]) == (ada, 10_500)
    assert cli("profile", "Ada Lovelace").stdout.startswith(f"{ada}: a named account")


async def test_a_name_takes_a_seat_in_a_fork_and_finds_its_matches(cli, ada, duel):
    fork = cli("fork", duel, "--at", 2, "--players", f"Ada Lovelace, {BOB}").stdout.strip()

    (listed,) = json.loads(cli("matches", "--player", "Ada Lovelace", "--json").stdout)
    assert (listed["stream"], listed["seats"]) == (fork, [ada, BOB])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("history", "eve"), "or the name of an account"),
        (("ledger", "statement", "player.7.x"), "in a partition that doesn't exist"),
    ],
)
def test_a_player_who_cannot_exist_is_refused(cli, arguments, cause):
    assert cause in cli(*arguments, status=1).stderr


@pytest.mark.long
def test_a_mistyped_actor_is_given_nothing_and_shown_nothing(cli):
    cli("shop", "starter", "player.0.x7")
    for words in (("ledger", "grant", "player.0.x77", 5), ("album", "grant", "player.0.x77", "longsword")):
        assert "there is no player player.0.x77" in cli(*words, "--why", "a gift", status=1).stderr
    assert "there is no player" in cli("ledger", "statement", "player.0.x77", status=1).stderr
    assert "10,005" in cli("ledger", "grant", "player.0.x7", 5, "--why", "a gift").stdout
