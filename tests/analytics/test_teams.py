from tests.analytics.analyst import RESIGN

SEATS = ("ann", "bob", "cat", "dan")
STEP = {"type": "step", "length": 1}


async def test_a_teams_win_is_a_win_for_each_member_who_stayed(analyst, client):
    async def play(*commands):
        stream = await client.create_match("relay", SEATS, setup={"goal": 1})
        for actor, command in commands:
            assert (await client.send(stream, command, actor=actor)).ok
        return stream

    whole = await play(("ann", STEP))
    taken_over = await play(("ann", RESIGN), ("bot.short.0.stand-in", STEP))

    query = "SELECT team, won, drew, has_left FROM seats WHERE match = '{}' ORDER BY seat"
    winner, loser = (0, True, False, False), (1, False, False, False)
    assert await analyst.ask(query.format(whole)) == [winner, loser, winner, loser]
    assert await analyst.stored(query.format(taken_over)) == [(0, False, False, True), loser, winner, loser]
    assert await analyst.stored("SELECT seat FROM moves") == [(0,), (0,)]
    assert await analyst.stored("FROM traits") == []
    assert (await analyst.stats()).left_out.bots == 1
    (game,) = (await analyst.stats(bots=True)).games
    assert game.draws.count == 0
    assert [(row.name, row.wins.count, row.wins.of) for row in game.teams] == [("0", 2, 2), ("1", 0, 2)]
