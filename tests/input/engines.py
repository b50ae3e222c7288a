"""A well-formed value as each engine's JSON library writes it."""

from msgspec import inspect


def godot(value, shape=None):
    """Every number is a float."""
    if isinstance(value, dict):
        return {key: godot(item) for key, item in value.items()}
    if isinstance(value, list):
        return [godot(item) for item in value]
    return float(value) if type(value) is int and abs(value) < 2**53 else value


def lua(value, shape=None):
    """Every number is a float, nil isn't written, and an empty table comes out as the other sort."""
    if isinstance(value, dict):
        return {key: lua(item) for key, item in value.items() if item is not None} or []
    if isinstance(value, list):
        return [lua(item) for item in value] or {}
    return godot(value)


def gamemaker(value, shape):
    """Every field of a struct is written, and one that isn't set is null. `shape` is of `msgspec.inspect`."""
    match shape, value:
        case inspect.Metadata(), _:
            return gamemaker(value, shape.type)
        case inspect.UnionType(), dict() | list():
            return gamemaker(value, shape.types[0])
        case inspect.StructType(), dict():
            fields = {field.encode_name: field for field in shape.fields}
            unset = {name: None for name, field in fields.items() if not field.required}
            given = {key: gamemaker(value[key], fields[key].type) for key in value if key in fields}
            return unset | value | given
        case inspect.CollectionType(), list():
            return [gamemaker(item, shape.item_type) for item in value]
        case inspect.DictType(), dict():
            return {key: gamemaker(item, shape.value_type) for key, item in value.items()}
    return value


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list | tuple) else value


ENGINES = (godot, gamemaker, lua)
