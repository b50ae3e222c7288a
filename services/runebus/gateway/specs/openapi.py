"""The HTTP routes, as OpenAPI 3.1."""

from typing import Any

import msgspec
from litestar.openapi import OpenAPIConfig
from litestar.routes import HTTPRoute

from runebus.gateway.http.app import http_app
from runebus.gateway.http.request import access_of
from runebus.host.deployment import find_deployment
from runebus_contracts.gateway import Problem

_COMPONENT = "#/components/schemas/{name}"
_REFUSAL = {
    "description": "A refusal. With `retry_after`, the same request may work later.",
    "content": {"application/json": {"schema": {"$ref": _COMPONENT.format(name="Problem")}}},
}


def openapi(version: str) -> tuple[dict[str, Any], list[Any]]:
    """The document, and the types of its bodies.

    Litestar gives the paths and parameters. The bodies' schemas are msgspec's own, as in the other contracts.
    """
    app = http_app(
        find_deployment(), openapi=OpenAPIConfig("Runebus gateway", version, use_handler_docstrings=True)
    )
    document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(app.openapi_schema.to_schema()))
    bodies: list[tuple[dict[str, Any], Any]] = []
    for route in app.routes:
        operations = document["paths"].get(route.path_format, {})
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else ():
            if (operation := operations.get(next(iter(handler.http_methods)).lower())) is None:
                continue
            access, signature = access_of(handler), handler.parsed_fn_signature
            answer: dict[str, Any] = {"description": "Done."}
            if not signature.return_type.is_subclass_of(type(None)):
                bodies.append((_json_body(answer), signature.return_type.annotation))
            if "data" in signature.parameters:
                bodies.append((_json_body(operation["requestBody"]), signature.parameters["data"].annotation))
            del operation["summary"]
            operation["operationId"] = handler.handler_name
            operation["responses"] = {
                str(handler.status_code): answer,
                "default": {"$ref": "#/components/responses/Refusal"},
            }
            operation["security"] = [] if access == "anyone" else [{"token": []}]
            operation["x-access"] = access
    types = [shape for _, shape in bodies]
    schemas, components = msgspec.json.schema_components([*types, Problem], ref_template=_COMPONENT)
    for (body, _), schema in zip(bodies, schemas, strict=False):
        body["schema"] = schema
    document["components"] = {
        "schemas": components,
        "responses": {"Refusal": _REFUSAL},
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}},
    }
    return document, types


def _json_body(holder: dict[str, Any]) -> dict[str, Any]:
    body: dict[str, Any] = {}
    holder["content"] = {"application/json": body}
    return body
