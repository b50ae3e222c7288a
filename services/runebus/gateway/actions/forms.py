"""The fields of an action's dialog, from its struct."""

from typing import Any

import msgspec
from msgspec import inspect

from runebus.extension.actions import Action, ActionContext
from runebus_contracts.actions import ActionForm, FormField

_INPUTS: dict[type[inspect.Type], str] = {
    inspect.StrType: "text",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.LiteralType: "choice",
}


async def form_of(action: Action[Any], context: ActionContext) -> ActionForm:
    shape = inspect.type_info(action.fields)
    assert isinstance(shape, inspect.StructType)
    fields = [await _field(action, each, context) for each in shape.fields]
    return ActionForm(action.name, action.title, action.about, action.irreversible, fields)


async def _field(action: Action[Any], field: inspect.Field, context: ActionContext) -> FormField:
    kind, notes = _unwrapped(field.type)
    input, choices = notes.get("input", _INPUTS.get(type(kind), "json")), []
    if field.name in action.choices:
        input, choices = "choice", list((await action.choices[field.name](context)).items())
    elif isinstance(kind, inspect.LiteralType):
        choices = [(value, _words(str(value))) for value in kind.values]
    return FormField(
        name=field.encode_name,
        label=notes.get("title", _words(field.name)),
        input=input,
        required=field.required,
        help=notes.get("description"),
        default=None if field.default is msgspec.NODEFAULT else field.default,
        least=getattr(kind, "ge", None),
        most=getattr(kind, "le", getattr(kind, "max_length", None)),
        choices=choices,
    )


def _unwrapped(kind: inspect.Type) -> tuple[inspect.Type, dict[str, Any]]:
    """The type less any `| None`, with its title, its description and its `extra`."""
    if isinstance(kind, inspect.Metadata):
        inner, notes = _unwrapped(kind.type)
        return inner, notes | (kind.extra_json_schema or {}) | (kind.extra or {})
    if isinstance(kind, inspect.UnionType):
        others = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
        if len(others) == 1:
            return _unwrapped(others[0])
    return kind, {}


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()
