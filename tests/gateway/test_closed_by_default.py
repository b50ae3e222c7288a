"""These walk every command type and every route. To open a new one to players, name it here."""

import re

from litestar import get

from runebus.gateway.http.app import http_app
from runebus.gateway.http.request import access_of
from runebus.host.deployment import find_deployment
from runebus_contracts import match
from runebus_contracts.messages import type_name
from runebus_contracts.players import stream_of
from tests.support.gateway import bearer, code, games, http_client, new_login, talking
from tests.support.wire import add

OPEN_COMMANDS = {
    "inbox": {"read_notifications", "dismiss_notifications"},
    "match": {
        *("undo", "redo", "resign"),
        *("match_offer_draw", "match_accept_draw", "match_decline_draw", "match_aside"),
    },
    "wallet": {"open_wallet", "claim_daily"},
    "inventory": {"buy_offer", "equip_item", "empty_slot", "sell_items"},
    "rewards": {"claim_streak"},
    "profile": {
        *(
            "join_queue",
            "invite",
            "accept_invitation",
            "play_bot",
            "rematch",
            "keep_ticket",
            "cancel_ticket",
            "withdraw_invitation",
            "decline_rematch",
        ),
        *("create_party", "join_party", "leave_party"),
    },
    "tournament": {"join_tournament", "check_in", "withdraw_entry"},
    "social": {
        *("add_friend", "remove_friend", "block_player", "unblock_player", "mute_player", "unmute_player"),
        *("challenge_friend", "invite_to_party", "decline_invitation"),
    },
    "party": {"remove_member", "pass_lead"},
    "album": {
        *("open_album", "take_starter_pack", "pull", "rotate_seed", "sell_cards", "star_up"),
        *("buy_materials", "upgrade_card", "save_deck", "delete_deck"),
    },
}
FOR_ANYONE = {
    *("GET /v1/currencies", "GET /v1/providers", "POST /v1/logins/oidc"),
    *("POST /v1/guests", "POST /v1/accounts", "POST /v1/logins", "POST /v1/tokens"),
    *("GET /v1/games", "GET /v1/games/{game}/content", "GET /v1/odds", "GET /v1/cards"),
    *("GET /v1/collections", "POST /v1/payments/stripe"),
}
FOR_PLAYERS = {
    *("GET /v1/friends", "GET /v1/friends/search", "GET /v1/chat", "GET /v1/chat/{room}"),
    *("POST /v1/chat/{room}", "POST /v1/chat/{room}/read", "POST /v1/chat/{room}/reports"),
    *("GET /v1/account/links", "POST /v1/account/links", "DELETE /v1/account/links"),
    *("DELETE /v1/logins", "GET /v1/account", "PUT /v1/account/credentials", "PUT /v1/account/password"),
    *("GET /v1/names", "POST /v1/commands", "GET /v1/streams/{stream}", "GET /v1/streams/{stream}/updates"),
    *("GET /v1/matches", "GET /v1/matches/{stream}/content", "GET /v1/matches/{stream}/void"),
    *("POST /v1/matches/{stream}/why-not", "POST /v1/matches/{stream}/hint"),
    *("GET /v1/shop", "POST /v1/shop/quotes", "GET /v1/decks", "GET /v1/receipts"),
    *("GET /v1/leaderboards/{game}", "GET /v1/players/{player}", "GET /v1/history", "GET /v1/playing"),
    *("GET /v1/ladders/{game}", "GET /v1/items", "GET /v1/payments", "GET /v1/products"),
    *("GET /v1/tournaments", "GET /v1/tournaments/{stream}"),
    "GET /v1/pots/{game}",
    *("GET /v1/boards", "GET /v1/boards/{board}"),
}
FOR_ANALYSTS = {
    "GET /v1/analyst/logs",
    "GET /v1/analyst/logs/{log}",
    "GET /v1/analyst/stats",
    "GET /v1/analyst/tables",
    "GET /v1/analyst/tables/{name}",
}


def commands_by_kind():
    deciders = find_deployment().deciders
    kinds = {decider.kind: set(decider.commands) for decider in deciders if decider.kind != match.KIND}
    return kinds | {match.KIND: set(map(type_name, match.COMMANDS))}


async def published(redis):
    return sum([await redis.xlen(key) async for key in redis.scan_iter("*:commands")])


async def test_only_the_commands_that_are_marked_for_players_get_in(gateway, http, services):
    """Even an operator is only a player on the socket and at /v1/commands. This one is no guest."""
    account = await gateway.logins.directory.create("Ada", "a long password", "operator")
    operator = await gateway.logins.begin(account)
    kinds = commands_by_kind()
    every_name = set().union(*kinds.values())
    games_own = {type_name(command) for game in games().values() for command in game.commands}
    async with talking(gateway, operator) as talk:
        for kind in [*kinds, "player", "secret"]:
            stream = stream_of(operator.account.actor, kind)
            over_socket, over_http = set(), set()
            for name in every_name - games_own if kind == match.KIND else every_name:
                # What got onto the bus has a version, even if the rules then refused it.
                if "version" in await talk.send(stream, {"type": name}):
                    over_socket.add(name)
                if name in kinds.get(kind, ()):
                    body = {"id": f"http-{name}", "stream": stream, "command": {"type": name}}
                    if (await http.post("/v1/commands", json=body, headers=bearer(operator))).is_success:
                        over_http.add(name)
            assert over_socket == over_http == OPEN_COMMANDS.get(kind, set()), kind


async def test_a_player_cannot_act_as_another_or_touch_what_is_theirs(gateway, http, redis, tally, ann, bob):
    before = await published(redis)
    analyst = await new_login(gateway, "analyst")
    async with talking(gateway, ann) as talk:
        assert code(await talk.send(tally, add(), actor=bob.account.actor)) == "bad_request"
        assert code(await talk.send(tally, add(), reply="mine")) == "bad_request"
        create = {"type": "create_match", "game": "tcg", "seats": [ann.account.actor, bob.account.actor]}
        for more in ({}, {"seed": 7}, {"rated": True}, {"setup": {"stake": 100}}):
            assert code(await talk.send("match.0.mine", create | more)) == "forbidden"
        for kind in ("wallet", "album", "profile"):
            theirs = stream_of(bob.account.actor, kind)
            for name in OPEN_COMMANDS[kind]:
                assert code(await talk.send(theirs, {"type": name})) == "forbidden"
            assert code(await talk.ask("subscribe", subscription=1, stream=theirs)) == "forbidden"
            for path in (
                f"/v1/streams/{theirs}",
                f"/v1/streams/{theirs}/updates",
                f"/v1/matches/{theirs}/content",
            ):
                for login in (ann, analyst):
                    assert code(await http.get(path, headers=bearer(login))) == "forbidden"
        assert await published(redis) == before
        assert code(await talk.ask("hello", token=bob.token)) == "forbidden"
    async with talking(gateway, analyst) as stranger:
        assert code(await stranger.send(tally, add())) == "not_seated"


async def test_each_route_is_open_to_just_those_that_it_is_listed_for(gateway, http):
    routes = {
        f"{method} {route.path_format}"
        for route in http_app(find_deployment()).routes
        for handler in route.route_handlers
        for method in handler.http_methods - {"OPTIONS"}
        if access_of(handler) != "static"
    }

    async def open_to(role):
        found = set()
        for route in routes:
            method, path = re.sub(r"{\w+}", "match.0.none", route).split()
            headers = {} if role is None else bearer(await new_login(gateway, role))
            if (await http.request(method, path, headers=headers)).status_code not in (401, 403):
                found.add(route)
        return found

    assert await open_to(None) == FOR_ANYONE
    assert await open_to("player") == FOR_ANYONE | FOR_PLAYERS
    assert await open_to("analyst") == FOR_ANYONE | FOR_PLAYERS | FOR_ANALYSTS
    assert await open_to("operator") == routes


def test_only_files_are_served_without_any_check():
    handlers = [handler for route in http_app(find_deployment()).routes for handler in route.route_handlers]
    unchecked = {
        handler.fn.__module__
        for handler in handlers
        if access_of(handler) == "static" and "GET" in handler.http_methods
    }
    assert unchecked == {"runebus.gateway.http.routes.files"}


async def test_a_route_that_says_nothing_is_for_operators(gateway, ann, operator):
    @get("/v1/new")
    async def new() -> str:
        return "a secret"

    async with http_client(gateway, [new]) as http:
        answers = [
            await http.get("/v1/new", headers=headers) for headers in ({}, bearer(ann), bearer(operator))
        ]
    assert [answer.status_code for answer in answers] == [401, 403, 200]
