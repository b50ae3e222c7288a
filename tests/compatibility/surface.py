"""The public surface, as `{owner: {member: [term, ...]}}`: a function and its arguments, say.

A term is an offer, such as a type or a place among the arguments, or else a demand: `required`, or a bound.
Later versions keep every owner, member and offer, and demand no more than before.
"""

import ast
import inspect
import json
import pkgutil
import re
from dataclasses import is_dataclass
from enum import Enum, StrEnum
from importlib import import_module
from itertools import count, takewhile
from pathlib import Path

from msgspec import Struct

from tests.compatibility.command_line import cli
from tests.support.processes import ROOT

RECORD = Path(__file__).parent / "surface.json"
REQUIRED = "required"

_BOUNDS = {
    "maximum": "<=",
    "maxLength": "<=",
    "maxItems": "<=",
    "minimum": ">=",
    "minLength": ">=",
    "minItems": ">=",
}
_DUNDERS = ("__call__", "__aenter__", "__aexit__", "__enter__", "__exit__", "__iter__", "__aiter__")


def current_surface():
    return dict(sorted([*_python(), *_commands(), *_routes(), *_messages(), *_game_codes()]))


def read_record():
    return json.loads(RECORD.read_text())


def write_record(surface):
    lines = [
        f"{json.dumps(owner)}: {json.dumps(members, separators=(',', ':'))}"
        for owner, members in surface.items()
    ]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def breaks(then, now):
    for owner, members in then.items():
        if owner not in now:
            yield f"{owner} is gone"
            continue
        yield from (f"{owner}: {member} is gone" for member in members if member not in now[owner])
        for member, terms in now[owner].items():
            if member not in members:
                yield from [f"{owner}: {member} is new, and required"] if REQUIRED in terms else []
                continue
            for term in members[member]:
                if not _is_demand(term) and term not in terms:
                    yield f"{owner}: {member} is no longer {term}"
            for term in terms:
                if _is_demand(term) and not any(_implies(old, term) for old in members[member]):
                    yield f"{owner}: {member} is now {term}"


def _is_demand(term):
    return term == REQUIRED or term.startswith(("<=", ">=", "matching "))


def _implies(old, new):
    if old[:2] == new[:2] == "<=":
        return float(old[2:]) <= float(new[2:])
    if old[:2] == new[:2] == ">=":
        return float(old[2:]) >= float(new[2:])
    return new in (old, _with_more_accounts(old))


def _with_more_accounts(pattern):
    """One condition fewer and one alternative more, so it accepts all that the ledger's first pattern did."""
    return pattern.replace(r"escrow:(?=match\.)", "escrow:").replace("mint|shop|", "mint|shop|rake|")


def public_modules():
    """Those in the docs' table of them, wherever that is."""
    docs = "".join(page.read_text() for page in sorted((ROOT / "docs").rglob("*.md")))
    (table,) = re.findall(r"(?m)^\| Module \| For \|\n((?:\|.*\n)+)", docs)
    for row in table.splitlines():
        for name in re.findall(r"`([\w.*]+)`", row.split("|")[1]):
            package = import_module(name.removesuffix(".*"))
            inside = pkgutil.iter_modules(package.__path__, name[:-1]) if name.endswith(".*") else None
            yield from [package] if inside is None else [import_module(each.name) for each in inside]


def _python():
    for module in public_modules():
        names = getattr(module, "__all__", None) or _structs_and_constants(module)
        values = {name: getattr(module, name) for name in names}
        yield f"python {module.__name__}", {name: _spelling(value) for name, value in values.items()}
        for name, value in values.items():
            if inspect.isclass(value):
                yield from _class(f"python {module.__name__}.{name}", value)
            elif inspect.isfunction(value):
                yield f"python {module.__name__}.{name}()", arguments_of(value)


def _structs_and_constants(module):
    names = []
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.ClassDef) and issubclass(getattr(module, node.name), Struct | Enum):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            names += re.findall(r"^[A-Z][A-Z_]+$", ast.unparse(target))
    return [name for name in names if not name.startswith("_")]


def _spelling(value):
    """A number, such as a limit, may change. A word, such as a code, may not."""
    return [f"'{value}'"] if isinstance(value, str) else []


def _class(owner, cls):
    if issubclass(cls, Enum):
        yield owner, {each.name: _spelling(each.value) for each in cls}
        return
    ours = [base for base in cls.__mro__ if base.__module__.startswith("runebus")]
    members = {}
    if issubclass(cls, BaseException):
        members["is"] = [f"a {base.__name__}" for base in ours[1:]]
    if issubclass(cls, Struct | tuple) or is_dataclass(cls) or any("__init__" in vars(base) for base in ours):
        yield f"{owner}()", arguments_of(cls)
    # A field is among the arguments already.
    named = {name for base in ours for name in vars(base)} - set(getattr(cls, "__struct_fields__", ()))
    for name in sorted(named):
        if not name.startswith("_") or name in _DUNDERS:
            members[name] = []
            # `isroutine` takes a cached property for a method.
            value = getattr(cls, name)
            if inspect.isroutine(value) and callable(value) and not name.startswith("_"):
                yield f"{owner}.{name}()", arguments_of(value)
    for base in ours:
        if "__init__" in vars(base) and not is_dataclass(base):
            assigned = re.findall(r"self\.([a-z]\w*)(?::.*)? = ", inspect.getsource(base.__init__))
            members |= {name: [] for name in assigned}
    if members:
        yield owner, members


def arguments_of(function):
    members = {}
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(given):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            members["*" if each.kind == each.VAR_POSITIONAL else "**"] = []
            continue
        terms = [] if each.kind == each.KEYWORD_ONLY else [f"#{place}"]
        name = f"#{place}" if each.kind == each.POSITIONAL_ONLY else each.name
        members[name] = [*terms, REQUIRED] if each.default is each.empty else terms
    if inspect.isfunction(function) or inspect.ismethod(function):
        is_async = inspect.iscoroutinefunction(function)
        members["call"] = ["awaited" if is_async else "plain"]
    return members


def _commands(*words):
    """As `--help` describes them."""
    text = re.sub(r" *│\n│ {8,}", " ", cli(*words, "--help"))
    members, places, subcommands = {}, count(), []
    for is_required, row in re.findall(r"(?m)^│ +(\* +)?(\S.*?) *│$", text):
        first = row.split()[0]
        if first.islower() and not first.startswith("-"):
            subcommands.append(first)
        elif first not in ("--help", "--version"):
            listed = re.findall(r"\[(?:env var|choices): (.*?)\]", row)
            terms = [term for each in listed for term in each.split(", ")] + [REQUIRED] * bool(is_required)
            names = takewhile(lambda word: word.startswith("-") or word.isupper(), row.split())
            flags = [name for name in names if name.startswith("-")]
            members |= dict.fromkeys(flags if first.startswith("-") else [*flags, f"#{next(places)}"], terms)
    if members or not subcommands:
        yield " ".join(["command runebus", *words]), members
    for name in subcommands:
        yield from _commands(*words, name)


def _routes():
    """Another test keeps the files in contracts/ equal to the code."""
    document = json.loads((ROOT / "contracts/openapi.json").read_text())
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            members = {
                each["name"]: _terms(each["schema"]) + ([REQUIRED] if each.get("required") else [])
                for each in route.get("parameters", ())
            }
            bodies = {"body": route.get("requestBody"), **route["responses"]}
            for name, body in bodies.items():
                if body is not None:
                    shapes = [each.get("schema", {}) for each in body.get("content", {}).values()]
                    members[name] = _terms({"anyOf": shapes}) + ([REQUIRED] if body.get("required") else [])
            yield f"route {method.upper()} {path}", members
    sent = re.findall(
        r"schemas/(\w+)",
        json.dumps([r.get("requestBody") for m in document["paths"].values() for r in m.values()]),
    )
    for name, schema in document["components"]["schemas"].items():
        members = fields_of(schema)
        # An answer may gain a field that is always there.
        only_offers = {
            field: [term for term in terms if not _is_demand(term)] for field, terms in members.items()
        }
        yield f"http {name}", members if name in sent else only_offers


def _messages():
    folder = ROOT / "contracts/schemas"
    for path in folder.rglob("*.json"):
        document, name = json.loads(path.read_text()), path.relative_to(folder).with_suffix("")
        yield f"schema {name}", {"is": _terms(document)}
        for shape, schema in document.get("$defs", {}).items():
            yield f"schema {name} {_short(shape)}", fields_of(schema)


def fields_of(schema):
    if "properties" not in schema:
        return {"is": _terms(schema)}
    required = schema.get("required", ())
    return {
        name: _terms(field) + ([REQUIRED] if name in required else [])
        for name, field in schema["properties"].items()
    }


def _terms(schema):
    if not isinstance(schema, dict):
        return []
    terms = [_short(schema["$ref"].rpartition("/")[2])] if "$ref" in schema else []
    terms += [f"'{value}'" for value in schema.get("enum", ())]
    terms += [str(schema["type"])] if "type" in schema else []
    terms += [f"{sign}{schema[bound]}" for bound, sign in _BOUNDS.items() if bound in schema]
    terms += [f"matching {schema['pattern']}"] if "pattern" in schema else []
    terms += [term for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ())) for term in _terms(each)]
    parts = {"of": schema.get("items"), "to": schema.get("additionalProperties")}
    parts |= {f"#{place}": each for place, each in enumerate(schema.get("prefixItems", ()))}
    return terms + [
        f"{word} {term}" for word, part in parts.items() for term in _terms(part) if not _is_demand(term)
    ]


def _short(shape):
    """That name lists all that can be reversed, so it would change with each new event."""
    return "Reversed" if shape.startswith("Reversed") else shape


def _game_codes():
    """The other codes are in runebus_contracts."""
    games = import_module("runebus_domain.games")
    codes = {}
    for each in pkgutil.walk_packages(games.__path__, f"{games.__name__}."):
        for value in vars(import_module(each.name)).values():
            if inspect.isclass(value) and issubclass(value, StrEnum) and value.__module__ == each.name:
                codes.setdefault(f"codes {each.name.split('.')[2]}", {}).update(
                    {str(code): [] for code in value}
                )
    return codes.items()
