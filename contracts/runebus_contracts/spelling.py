"""Reads JSON as game engines spell it: `1.0` for 1, null for a field that isn't set, and `{}` for `[]`.

The type says which was meant. Only a value that msgspec has refused is looked at, so others cost nothing.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeGuard

from msgspec import inspect
from msgspec.inspect import Field, Type

# From here on, a float stands for more than one integer.
EXACT_FLOATS = 2**53

Fielded = inspect.StructType | inspect.DataclassType | inspect.TypedDictType | inspect.NamedTupleType

type_of: Callable[[Any], Type] = lru_cache(maxsize=1_024)(inspect.type_info)


def is_whole(value: Any) -> TypeGuard[float]:
    return type(value) is float and value.is_integer() and abs(value) < EXACT_FLOATS


def respell(value: Any, wanted: Type) -> Any:
    """`value` in the spelling of `wanted`. What fits in no spelling stays as it is, and so does all text."""
    if isinstance(value, float):
        is_exact = is_whole(value) and option_for(value, wanted) is None
        return int(value) if is_exact and option_for(int(value), wanted) else value
    if not isinstance(value, dict | list | tuple):
        return value
    if (option := option_for(value, wanted)) is None:
        other: Any = [] if isinstance(value, dict) else {}
        return other if not value and option_for(other, wanted) else value
    if not isinstance(value, dict):
        return [respell(item, each) for item, each in zip(value, item_types(option), strict=False)]
    if isinstance(option, inspect.DictType):
        return {key: respell(item, option.value_type) for key, item in value.items()}
    fields = fields_of(option)
    return {
        key: respell(item, fields[key].type) if key in fields else item
        for key, item in value.items()
        if not (item is None and key in fields and _null_is_unset(fields[key]))
    }


def _null_is_unset(field: Field) -> bool:
    """Where null is one of a field's values, and another is its default, null keeps its meaning."""
    return not field.required and (field.default is None or option_for(None, field.type) is None)


def options_of(wanted: Type) -> Iterator[Type]:
    if isinstance(wanted, inspect.Metadata):
        yield from options_of(wanted.type)
    elif isinstance(wanted, inspect.UnionType):
        for each in wanted.types:
            yield from options_of(each)
    else:
        yield wanted


def option_for(value: Any, wanted: Type) -> Type | None:
    """The member of a union, or the type itself, that takes this sort of value, whatever its bounds."""
    fitting = [option for option in options_of(wanted) if _takes(option, value)]
    for option in fitting if len(fitting) > 1 else ():
        if isinstance(option, inspect.StructType) and option.tag == tag_in(value, option):
            return option
    return fitting[0] if fitting else None


def tag_in(value: Any, struct: inspect.StructType) -> Any:
    return value.get(struct.tag_field) if isinstance(value, dict) else next(iter(value), None)


def fields_of(option: Type) -> dict[str, Field]:
    return {field.encode_name: field for field in option.fields} if isinstance(option, Fielded) else {}


def choices_of(option: Type) -> list[Any]:
    if isinstance(option, inspect.EnumType):
        return [member.value for member in option.cls]
    return list(option.values) if isinstance(option, inspect.LiteralType) else []


def item_types(option: Type) -> Iterator[Type]:
    """The type of each item of a list in turn, without end."""
    if isinstance(option, inspect.TupleType):
        yield from option.item_types
    elif isinstance(option, Fielded):
        if isinstance(option, inspect.StructType) and option.tag is not None:
            yield inspect.AnyType()
        yield from (field.type for field in option.fields)
    while True:
        yield option.item_type if isinstance(option, inspect.CollectionType) else inspect.AnyType()


def is_list(option: Type) -> bool:
    if isinstance(option, inspect.StructType):
        return option.array_like
    return isinstance(option, inspect.CollectionType | inspect.TupleType | inspect.NamedTupleType)


_SCALARS: dict[type[Type], tuple[type, ...]] = {
    inspect.NoneType: (type(None),),
    inspect.BoolType: (bool,),
    inspect.IntType: (int,),
    inspect.FloatType: (int, float),
}


def _takes(option: Type, value: Any) -> bool:
    if scalars := _SCALARS.get(type(option)):
        return type(value) in scalars
    if isinstance(option, inspect.StrType):
        return isinstance(value, str)
    if is_list(option):
        return isinstance(value, list | tuple)
    if isinstance(option, Fielded | inspect.DictType):
        return isinstance(value, dict)
    if choices := choices_of(option):
        return any(type(choice) is type(value) for choice in choices)
    # Any, or a type that is written as text, such as a date.
    return value is not None or isinstance(option, inspect.AnyType | inspect.RawType)
