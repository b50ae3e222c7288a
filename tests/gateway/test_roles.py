"""Walks every route of the staff's and every action with every role. Name each new one here."""

import re

from runebus.gateway.actions.catalogue import actions_of
from runebus.gateway.http.app import http_app
from runebus.gateway.http.request import access_of
from runebus.host.deployment import find_deployment
from tests.support.actions import logged
from tests.support.gateway import bearer, new_login

ROLES = (None, "player", "analyst", "support", "operator")
OPERATORS, SUPPORT, ANALYSTS = {"operator"}, {"support", "operator"}, {"analyst", "operator"}

# Nothing that is open to support or to analysts may show a live secret.
ROUTES = {
    "DELETE /v1/operator/forks": OPERATORS,
    "GET /v1/analyst/logs": ANALYSTS,
    "GET /v1/analyst/logs/{log}": ANALYSTS,
    "GET /v1/analyst/stats": ANALYSTS,
    "GET /v1/analyst/tables": ANALYSTS,
    "GET /v1/analyst/tables/{name}": ANALYSTS,
    "GET /v1/operator/account": SUPPORT,
    "GET /v1/operator/actions": SUPPORT,
    "GET /v1/operator/actions/{name}": SUPPORT,
    "GET /v1/operator/content": OPERATORS,
    "GET /v1/operator/content/{name}/changes": OPERATORS,
    "GET /v1/operator/content/{name}/files": OPERATORS,
    "GET /v1/operator/dead-letters": OPERATORS,
    "GET /v1/operator/limits": SUPPORT,
    "GET /v1/operator/log": SUPPORT,
    "GET /v1/operator/matches": SUPPORT,
    "GET /v1/operator/names": SUPPORT,
    "GET /v1/operator/payments": SUPPORT,
    "GET /v1/operator/players": SUPPORT,
    "GET /v1/operator/players/{player}/contacts": SUPPORT,
    "GET /v1/operator/players/{player}/orders": SUPPORT,
    "GET /v1/operator/players/{player}/payments": SUPPORT,
    "GET /v1/operator/players/{player}/pulls": SUPPORT,
    "GET /v1/operator/players/{player}/statement": SUPPORT,
    "GET /v1/operator/reports": SUPPORT,
    "GET /v1/operator/standing": SUPPORT,
    "GET /v1/operator/status": OPERATORS,
    "GET /v1/operator/streams/{stream}/records": OPERATORS,
    "GET /v1/operator/streams/{stream}/updates": OPERATORS,
    "GET /v1/operator/tournaments/{stream}": OPERATORS,
    "GET /v1/operator/trace": OPERATORS,
    "GET /v1/operator/webhooks": OPERATORS,
    "GET /v1/operator/webhooks/{webhook}/failures": OPERATORS,
    "POST /v1/operator/actions/{name}": SUPPORT,
    "POST /v1/operator/actions/{name}/preview": SUPPORT,
    "POST /v1/operator/commands": OPERATORS,
    "POST /v1/operator/logins": OPERATORS,
    "POST /v1/operator/matches": OPERATORS,
    "POST /v1/operator/matches/{stream}/forks": OPERATORS,
    "POST /v1/operator/payments": OPERATORS,
    "POST /v1/operator/payments/disputes": OPERATORS,
    "POST /v1/operator/payments/refunds": OPERATORS,
}
ACTIONS = {
    "abort": OPERATORS,
    "add_webhook": OPERATORS,
    "cancel_tournament": OPERATORS,
    "correct": SUPPORT,
    "create_tournament": OPERATORS,
    "dismiss_report": SUPPORT,
    "drop_letter": OPERATORS,
    "end_logins": SUPPORT,
    "erase": SUPPORT,
    "export_player": SUPPORT,
    "gift": OPERATORS,
    "grant": SUPPORT,
    "grant_bundle": OPERATORS,
    "grant_card": SUPPORT,
    "grant_items": SUPPORT,
    "publish_content": OPERATORS,
    "redeliver_webhook": OPERATORS,
    "refund_order": SUPPORT,
    "refund_payment": SUPPORT,
    "reinstate": SUPPORT,
    "remove_entrant": OPERATORS,
    "remove_webhook": OPERATORS,
    "rename": SUPPORT,
    "reset_password": OPERATORS,
    "retry_letter": OPERATORS,
    "revoke_card": SUPPORT,
    "revoke_items": SUPPORT,
    "roll_back_content": OPERATORS,
    "rotate_webhook_secret": OPERATORS,
    "set_role": OPERATORS,
    "set_support_limit": OPERATORS,
    "silence": SUPPORT,
    "start_tournament": OPERATORS,
    "suspend": SUPPORT,
    "unsilence": SUPPORT,
    "uphold_report": SUPPORT,
    "verify_pull": SUPPORT,
    "void": OPERATORS,
}


async def test_each_route_and_action_of_the_staffs_is_open_to_just_the_roles_that_are_listed(gateway, http):
    logins = {role: await new_login(gateway, role) for role in ROLES[1:]}

    async def let_in(method, path, **options):
        headers = {role: bearer(logins[role]) if role else {} for role in ROLES}
        answers = {role: await http.request(method, path, headers=headers[role], **options) for role in ROLES}
        assert all(each.status_code < 500 for each in answers.values()), path
        return {role for role, each in answers.items() if each.status_code not in (401, 403)}

    routes = {
        f"{method} {route.path_format}"
        for route in http_app(find_deployment()).routes
        for handler in route.route_handlers
        for method in handler.http_methods - {"OPTIONS"}
        if access_of(handler) not in ("static", "anyone", "player")
        or re.match("/v1/(operator|analyst)", route.path)
    }
    assert {each: await let_in(*re.sub(r"{\w+}", "match.0.none", each).split()) for each in routes} == ROUTES

    # No subject is called this, so whoever is let in is then refused for another cause.
    body, found = {"subject": "\t"}, {}
    for name in actions_of(find_deployment()):
        path = f"/v1/operator/actions/{name}"
        found[name] = await let_in("POST", path, json=body | {"id": "a", "reason": "a test"})
        assert found[name] == await let_in("POST", f"{path}/preview", json=body) == await let_in("GET", path)
    assert found == ACTIONS
    for role in SUPPORT:
        listed = (await http.get("/v1/operator/actions", headers=bearer(logins[role]))).json()
        assert {each["name"] for each in listed} == {name for name in ACTIONS if role in ACTIONS[name]}
    assert await logged(http, logins["operator"]) == []
