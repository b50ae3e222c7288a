"""Turns plain data into a type, or says in the sender's words where it doesn't fit and what was expected."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import inspect
from msgspec.inspect import Type

from runebus_contracts.ids import PATTERN_WORDS
from runebus_contracts.spelling import (
    EXACT_FLOATS,
    Fielded,
    choices_of,
    fields_of,
    is_list,
    item_types,
    option_for,
    options_of,
    respell,
    tag_in,
    type_of,
)

T = TypeVar("T")

MAX_QUOTED_CHARS = 48

_UNQUOTED = re.compile(r"-?[0-9.]+|true|false")


class Mismatch(ValueError):
    """`key` is a path such as `units[2].hp`, and empty for the whole value."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}" if key else cause)
        self.key = key
        self.cause = cause


def read_as(value: Any, shape: type[T]) -> T:
    """Takes any engine's spelling. Raises `Mismatch`, from any error that a `__post_init__` raised."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError:
        value = respell(value, type_of(shape))
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise explain(value, shape, error) from error.__cause__


def explain(value: Any, shape: Any, error: Exception) -> Mismatch:
    """Why msgspec refused `value` with `error`."""
    return next(_mismatches(value, type_of(shape), ""), None) or _reworded("", error)


def key_in(parent: str, name: Any) -> str:
    step = name if isinstance(name, str) and re.fullmatch(r"[\w-]{1,64}", name) else _quoted(str(name))
    return f"{parent}.{step}" if parent else step


def _mismatches(value: Any, wanted: Type, key: str) -> Iterator[Mismatch]:
    option = option_for(value, wanted)
    if option is None or not is_within(value, option):
        is_quoted = option is None and isinstance(value, str) and _UNQUOTED.fullmatch(value)
        hint = " in quotes" if is_quoted else ""
        yield Mismatch(key, f"expected {expected(wanted)}, not {shown(value)}{hint}")
        return
    if isinstance(option, inspect.StructType) and option.tag is not None and isinstance(value, dict):
        tags = [each.tag for each in options_of(wanted) if isinstance(each, inspect.StructType)]
        if option.tag_field not in value and len(tags) > 1:
            yield Mismatch(key, f"`{option.tag_field}` is missing; expected {_one_of(tags)}")
        elif option.tag_field in value and (tag := tag_in(value, option)) != option.tag:
            yield Mismatch(key_in(key, option.tag_field), f"expected {_one_of(tags)}, not {shown(tag)}")
    if isinstance(value, list | tuple) and is_list(option):
        for place, (item, each) in enumerate(zip(value, item_types(option), strict=False)):
            yield from _mismatches(item, each, f"{key}[{place}]")
    elif isinstance(option, inspect.DictType):
        for name, item in value.items():
            # JSON has only text for keys, whatever their type.
            if option_for(name, option.key_type) and any(_mismatches(name, option.key_type, "")):
                yield Mismatch(key, f"the name {shown(name)} must be {expected(option.key_type)}")
            yield from _mismatches(item, option.value_type, key_in(key, name))
    elif isinstance(option, Fielded):
        yield from _field_mismatches(value, option, key)


def _field_mismatches(value: dict[str, Any], option: Fielded, key: str) -> Iterator[Mismatch]:
    fields = fields_of(option)
    is_closed = isinstance(option, inspect.StructType) and option.forbid_unknown_fields
    tag_field = option.tag_field if isinstance(option, inspect.StructType) else None
    for name, item in value.items():
        if name in fields:
            yield from _mismatches(item, fields[name].type, key_in(key, name))
        elif is_closed and name != tag_field:
            known = ", ".join(fields) or "none"
            yield Mismatch(key, f"unknown field `{_quoted(str(name))[1:-1]}`; the fields are: {known}")
    for name, field in fields.items():
        if field.required and name not in value:
            yield Mismatch(key, f"`{name}` is missing; expected {expected(field.type)}")
    if hasattr(option.cls, "__post_init__"):
        try:
            msgspec.convert(value, option.cls, str_keys=True)
        except msgspec.ValidationError as error:
            yield _reworded(key, error)


def _reworded(key: str, error: Exception) -> Mismatch:
    """For what only the type's own code can tell."""
    cause, _, path = str(error).partition(" - at `$")
    return Mismatch((key + path.removesuffix("`")).removeprefix("."), cause)


def is_within(value: Any, option: Type) -> bool:
    if choices := choices_of(option):
        return value in choices
    if isinstance(option, inspect.IntType | inspect.FloatType):
        return (
            (option.ge is None or value >= option.ge)
            and (option.gt is None or value > option.gt)
            and (option.le is None or value <= option.le)
            and (option.lt is None or value < option.lt)
            and not (option.multiple_of and value % option.multiple_of)
        )
    if isinstance(option, inspect.TupleType):
        return len(value) == len(option.item_types)
    if isinstance(option, inspect.StrType) and option.pattern and not re.search(option.pattern, value):
        return False
    if isinstance(option, inspect.StrType | inspect.CollectionType | inspect.DictType):
        is_short = option.max_length is None or len(value) <= option.max_length
        return is_short and len(value) >= (option.min_length or 0)
    return True


def expected(wanted: Type, description: str | None = None) -> str:
    """A type in words. Text with a pattern has those given to `ids.whole`, or its `Meta.description`."""
    if isinstance(wanted, inspect.Metadata):
        return expected(wanted.type, (wanted.extra_json_schema or {}).get("description"))
    if isinstance(wanted, inspect.UnionType):
        options = (each for each in wanted.types if not isinstance(each, inspect.NoneType))
        return " or ".join(dict.fromkeys(expected(each, description) for each in options))
    if choices := choices_of(wanted):
        return _one_of(choices)
    if isinstance(wanted, inspect.IntType | inspect.FloatType):
        return _number(wanted)
    if isinstance(wanted, inspect.StrType):
        if wanted.pattern is None:
            return "text" + _length(wanted.min_length, wanted.max_length, "character")
        return PATTERN_WORDS.get(wanted.pattern) or description or f"text of the form {wanted.pattern}"
    if isinstance(wanted, inspect.TupleType):
        return "a list" + _length(len(wanted.item_types), len(wanted.item_types), "item")
    if isinstance(wanted, inspect.CollectionType):
        choices = choices_of(wanted.item_type)
        each = f", each {_one_of(choices)}" if choices else ""
        return "a list" + _length(wanted.min_length, wanted.max_length, "item") + each
    if isinstance(wanted, inspect.DictType):
        return "an object" + _length(wanted.min_length, wanted.max_length, "key")
    if isinstance(wanted, Fielded):
        return "a list" if is_list(wanted) else "an object"
    return _PLAIN.get(type(wanted), "a value")


_PLAIN: dict[type[Type], str] = {
    inspect.BoolType: "true or false",
    inspect.NoneType: "null",
    inspect.DateType: "a date such as 2024-01-31",
}


def _number(wanted: inspect.IntType | inspect.FloatType) -> str:
    least, most = wanted.ge, wanted.le
    if isinstance(wanted, inspect.IntType):
        least = least if wanted.gt is None else wanted.gt + 1
        most = most if wanted.lt is None else wanted.lt - 1
        words = "a whole number"
    else:
        open_ends = (("above", wanted.gt), ("below", wanted.lt))
        words = "a number" + "".join(f" {side} {end:,}" for side, end in open_ends if end is not None)
    if least is not None:
        words += f" of at least {least:,}" if most is None else f" from {least:,} to {most:,}"
    elif most is not None:
        words += f" of at most {most:,}"
    return words + (f" that is a multiple of {wanted.multiple_of:,}" if wanted.multiple_of else "")


def _length(least: int | None, most: int | None, unit: str) -> str:
    if most is None:
        return f" of at least {_counted(least, unit)}" if least else ""
    start = "" if least == most else f"{least:,} to " if least else "at most "
    return f" of {start}{_counted(most, unit)}"


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"


def _one_of(choices: Iterable[Any]) -> str:
    *others, last = map(shown, choices)
    return f"{', '.join(others)} or {last}" if others else last


def shown(value: Any) -> str:
    """A value as its sender wrote it, or what sort it is if it is long."""
    if isinstance(value, str):
        return _quoted(value) + (f" ({len(value):,} characters)" if len(value) > MAX_QUOTED_CHARS else "")
    if isinstance(value, dict):
        return f"an object of {_counted(len(value), 'key')}"
    if isinstance(value, list | tuple):
        return f"a list of {_counted(len(value), 'item')}"
    if value is None or isinstance(value, bool):
        return msgspec.json.encode(value).decode()
    if isinstance(value, float) and value.is_integer() and abs(value) >= EXACT_FLOATS:
        return f"{value} (too large to be exact with a decimal point or an exponent)"
    return f"{value!s:.{MAX_QUOTED_CHARS}}"


def _quoted(text: str) -> str:
    visible = (each if each.isprintable() else ascii(each)[1:-1] for each in text[:MAX_QUOTED_CHARS])
    return f'"{"".join(visible)}{"..." if len(text) > MAX_QUOTED_CHARS else ""}"'
