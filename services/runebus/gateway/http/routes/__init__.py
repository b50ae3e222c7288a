"""The gateway's own routes. A new one is for operators alone until its `access` says otherwise."""

from litestar.handlers import HTTPRouteHandler

from runebus.gateway.http.routes import (
    accounts,
    actions,
    advice,
    analysts,
    console,
    content,
    files,
    games,
    operators,
    people,
    streams,
    tables,
)
from runebus.gateway.http.routes.stats import stats_route
from runebus.host.deployment import Deployment
from runebus.web.site import Site


def built_in_routes(deployment: Deployment, site: Site | None = None) -> list[HTTPRouteHandler]:
    return [
        *accounts.ROUTES,
        *streams.ROUTES,
        *games.ROUTES,
        advice.ask_why_not,
        advice.hint_route(),
        *analysts.ROUTES,
        *tables.ROUTES,
        *operators.ROUTES,
        *console.ROUTES,
        *people.ROUTES,
        *actions.ROUTES,
        *content.ROUTES,
        stats_route(deployment),
        *files.page_routes(deployment, site),
    ]
