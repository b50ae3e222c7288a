"""The HTTP routes, as OpenAPI 3.1."""

from typing import Any

import msgspec
from litestar import Response
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig
from litestar.routes import HTTPRoute

from runebus.gateway.http.app import http_app
from runebus.gateway.http.request import access_of, scope_of
from runebus.host.deployment import Deployment
from runebus_contracts.gateway import Problem

_COMPONENT = "#/components/schemas/{name}"
_REFUSAL = {
    "description": "A refusal. With `retry_after`, the same request may work later.",
    "content": {"application/json": {"schema": {"$ref": _COMPONENT.format(name="Problem")}}},
}


def openapi(deployment: Deployment, version: str) -> dict[str, Any]:
    """Litestar gives the paths and parameters. The bodies' schemas are msgspec's, as in the other files."""
    config = OpenAPIConfig(
        "Runebus gateway", version, use_handler_docstrings=True, operation_id_creator=_long_name
    )
    app = http_app(deployment, openapi=config)
    document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(app.openapi_schema.to_schema()))
    bodies: list[tuple[dict[str, Any], Any]] = []
    described = [
        (handler, operation)
        for route in app.routes
        if isinstance(route, HTTPRoute)
        for handler in route.route_handlers
        for method in sorted(handler.http_methods)
        if (operation := document["paths"].get(route.path_format, {}).get(method.lower())) is not None
    ]
    names: set[str] = set()
    # Ours come first, so that they keep their names if another service's function has the same.
    for handler, operation in sorted(
        described, key=lambda each: not each[0].fn.__module__.startswith("runebus.")
    ):
        if handler.handler_name not in names:
            operation["operationId"] = handler.handler_name
        names.add(handler.handler_name)
        bodies += _describe(handler, operation)
    types = [shape for _, shape in bodies]
    schemas, components = msgspec.json.schema_components([*types, Problem], ref_template=_COMPONENT)
    for (body, _), schema in zip(bodies, schemas, strict=False):
        body["schema"] = schema
    document["components"] = {
        "schemas": components,
        "responses": {"Refusal": _REFUSAL},
        "securitySchemes": {
            "token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
            "key": {"type": "http", "scheme": "bearer", "description": "From `runebus key create`."},
        },
    }
    return document


def _long_name(handler: HTTPRouteHandler, method: str, path: list[Any]) -> str:
    """For an operation whose function's name is taken."""
    return "_".join([method.lower(), *(getattr(part, "name", part) for part in path)])


def _describe(handler: HTTPRouteHandler, operation: dict[str, Any]) -> list[tuple[dict[str, Any], Any]]:
    """Fills in `operation`. Returns each place that still needs a schema, with its type."""
    access, signature = access_of(handler), handler.parsed_fn_signature
    answer: dict[str, Any] = {"description": "Done."}
    bodies = []
    returned = signature.return_type
    if returned.is_subclass_of(Response):
        bodies += [(_json_body(answer), content.annotation) for content in returned.inner_types]
    elif not returned.is_subclass_of(type(None)):
        bodies.append((_json_body(answer), returned.annotation))
    if "data" in signature.parameters:
        bodies.append((_json_body(operation["requestBody"]), signature.parameters["data"].annotation))
    del operation["summary"]
    operation["responses"] = {
        str(handler.status_code): answer,
        "default": {"$ref": "#/components/responses/Refusal"},
    }
    operation["security"] = [] if access == "anyone" else [{"token": []}]
    operation["x-access"] = access
    if scope := scope_of(handler):
        operation["security"].append({"key": [scope]})
    return bodies


def _json_body(holder: dict[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {}
    holder["content"] = {"application/json": body}
    return body
