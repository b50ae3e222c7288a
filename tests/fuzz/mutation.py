"""Small changes to good input. They get past the first check, where random bytes would all stop."""

from collections import defaultdict

from msgspec import inspect

NUMBERS = (0, 1, -1, 2, 3, 7, 64, 100, 1000, 10**6, 10**9, 10**12, 2**31, 2**53, 2**63 - 1, -(2**63), 2**64)
TEXTS = (
    "",
    " ",
    "a",
    "A",
    "0",
    "\n",
    "\0",
    "é",
    "İ",
    "²",
    "🜁",
    "a.b",
    "a.0.b",
    "[0]",
    "`",
    "%s{}",
    "x" * 300,
)
ODDITIES = (None, True, False, 0.5, -0.0, 1e308, [], {}, [[]], [None], {"type": None}, {"": 0})
SPLINTERS = (
    *(bytes([byte]) for byte in b"\0\xff\xc3\"'\\[]{},:=.#-\r\n"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\xed\xa0\x80", b"\\ud800", b"\\u0000", b"\xe2\x80\xa8"),
    *(b"null", b"NaN", b"nan", b"inf", b"1e999", b"9" * 20, b"9" * 5000, b"1979-05-27", b"07:32:00"),
    *(b"[" * 40, b"[" * 5000, b'{"a":' * 2000, b"a." * 2000),
)


class Words:
    """The values that good input has under each field name, so that ids are often real ones."""

    def __init__(self, examples):
        found = defaultdict(dict)
        for example in examples:
            for path, value in _nodes(example):
                name = _field_name(path)
                found[name if isinstance(path and path[-1], str) else f"{name}[]"][repr(value)] = value
        self.by_field = {name: list(values.values()) for name, values in found.items()}
        every = (value for values in self.by_field.values() for value in values)
        self.texts = sorted({value for value in every if isinstance(value, str)}) or ["a"]

    def near(self, random, path, value):
        name = _field_name(path) + ("" if isinstance(path and path[-1], str) else "[]")
        way = random.randrange(8)
        if way < 2 and name in self.by_field:
            return random.choice(self.by_field[name])
        if way == 7:
            return random.choice((*ODDITIES, *NUMBERS, *TEXTS))
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            return random.choice((*NUMBERS, value + 1, value - 1, -value))
        if isinstance(value, str):
            return random.choice(self.texts if way < 5 else (*TEXTS, value.upper(), value + "x"))
        if isinstance(value, list) and value:
            return random.choice(([], value[1:], value[::-1], value + value[:1], value[:1] * 40))
        if isinstance(value, dict) and value:
            key = random.choice(list(value))
            others = {name: item for name, item in value.items() if name != key}
            new = random.choice(random.choice((TEXTS, self.texts, list(self.by_field))))
            return random.choice((others, {**others, new: value[key]}, {**value, new: value[key]}, {}))
        return random.choice((*ODDITIES, *NUMBERS, *TEXTS))


def mutated(random, value, words, times=1):
    """A copy with `times` nodes replaced. A field is picked first, so that no long list gets most tries."""
    for _ in range(times):
        by_field = defaultdict(list)
        for path, node in _nodes(value):
            by_field[_field_name(path)].append((path, node))
        path, node = random.choice(random.choice(list(by_field.values())))
        value = _with(value, path, words.near(random, path, node))
    return value


def damaged(random, raw):
    for _ in range(random.randint(1, 3)):
        start = random.randint(0, len(raw))
        end = start + random.choice((0, 0, 1, 1, 5, 40, len(raw)))
        raw = raw[:start] + random.choice((b"", raw[start:end] * 2, *SPLINTERS)) + raw[end:]
    return raw


def of_type(random, shape, words, name="", depth=0):
    """Plain JSON that has the `msgspec.inspect` type's shape, and often keeps its bounds too."""

    def inner(part, field=name):
        return of_type(random, part, words, field, depth + 1)

    if name in words.by_field and name != "type" and random.randrange(3):
        return random.choice(words.by_field[name])
    match shape:
        case inspect.Metadata():
            return inner(shape.type)
        case inspect.UnionType():
            return inner(random.choice(shape.types))
        case inspect.StructType():
            fields = [field for field in shape.fields if field.required or random.randrange(2)]
            tag = {shape.tag_field: shape.tag} if shape.tag_field else {}
            return tag | {field.encode_name: inner(field.type, field.encode_name) for field in fields}
        case inspect.CollectionType():
            return [inner(shape.item_type, f"{name}[]") for _ in range(random.randint(0, 4) * (depth < 8))]
        case inspect.TupleType():
            return [inner(part, f"{name}[]") for part in shape.item_types]
        case inspect.DictType():
            size = random.randint(0, 2)
            return {str(inner(shape.key_type, "")): inner(shape.value_type, "") for _ in range(size)}
    return random.choice(_scalars(shape, words))


def _scalars(shape, words):
    match shape:
        case inspect.LiteralType():
            return shape.values
        case inspect.EnumType():
            return [member.value for member in shape.cls]
        case inspect.IntType():
            return [bound for bound in (shape.ge, shape.le) if bound is not None] * 4 + list(NUMBERS)
        case inspect.StrType():
            return (*TEXTS, *words.texts)
        case inspect.BoolType():
            return (False, True)
        case inspect.NoneType():
            return (None,)
    return (*ODDITIES, *NUMBERS, *TEXTS)


def _field_name(path):
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def _nodes(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _nodes(item, (*path, step))


def _with(value, path, new):
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _with(value[path[0]], path[1:], new)
    return copy
