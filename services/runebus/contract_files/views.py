"""The type of a view, which is the return annotation of the function that makes it."""

import inspect
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, get_type_hints

import msgspec

from runebus_domain.kernel.game import show_state


def view_type(view: Callable[..., Any] | None, state: Any = Any) -> Any:
    """`Any` if it has no annotation, or one that JSON Schema can't describe."""
    if view is None:
        return None
    if view is show_state:
        return state
    while isinstance(view, partial):
        view = view.func
    if inspect.isclass(view):
        returned: Any = view
    else:
        function = inspect.unwrap(view if inspect.isroutine(view) else type(view).__call__)
        # Only this annotation is evaluated: the parameters' may name types that are imported for mypy alone.
        returned = getattr(function, "__annotations__", {}).get("return", Any)
        holder = SimpleNamespace(__annotations__={"return": returned})
        try:
            returned = get_type_hints(holder, getattr(function, "__globals__", {}), include_extras=True)[
                "return"
            ]
        except NameError:
            return Any
    try:
        return returned if msgspec.json.schema(returned) else Any
    except (TypeError, NameError):
        return Any
