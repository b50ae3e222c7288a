"""The action prompt of any game, made from its command structs, its legal moves and its templates."""

import re
from collections import deque
from collections.abc import Container, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import inspect

from runebus.cli.output.printing import say
from runebus.cli.play.answers import Cancelled, shown, words_of
from runebus.cli.play.keyboard import Keyboard
from runebus.cli.play.template_prompt import TemplatePrompt
from runebus_contracts.match import Redo, Resign, Undo
from runebus_contracts.messages import Command, type_name
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.template import Template
from runebus_domain.kernel.text import Span

QUIT = "quit"
HELP = ("help", "?")
MAX_CHOICES_SHOWN = 60


class ActionPrompt:
    """Takes `m F1 2 0` on one line, or asks for each missing part and lists its choices."""

    def __init__(self, game: AnyGame, keyboard: Keyboard) -> None:
        self._keyboard = keyboard
        # The names on the screen by their lower case, so that `f1` means F1.
        self._spellings: dict[str, str] = {}
        with_fields = [command for command in game.commands if command.__struct_fields__]
        bare = [command for command in game.commands if not command.__struct_fields__]
        history: list[type[Command]] = [Undo, Redo] if game.undo.reversible else []
        in_order: list[type[Command]] = [*with_fields, *history, *bare, Resign]
        self._types = {type_name(command): command for command in in_order}
        self._names = [*self._types, QUIT]
        self._keys = _assign_keys([QUIT, *map(type_name, history), *self._types])

    async def ask(
        self, moves: Sequence[Command], templates: Sequence[Template], view: Any
    ) -> dict[str, Any] | None:
        """The command, which may be illegal: the server says why. None means quit."""
        self._spellings = {word.lower(): word for word in _strings_in(msgspec.to_builtins((view, moves)))}
        available = {QUIT, *map(type_name, moves), *(type_name(each.command) for each in templates)}
        while True:
            words = words_of(await self._keyboard.ask(self._menu(available)))
            if not words:
                continue
            wants_help = words[0].lower() in HELP
            name = self._action(words)
            if name is None and wants_help:
                self._explain(moves, templates)
                continue
            if name == QUIT:
                return None
            try:
                if name is None:
                    raise Cancelled(
                        f"Type one of {', '.join(sorted(self._keys.values())).upper()}, a name, or help."
                    )
                if fitting := [each for each in templates if type_name(each.command) == name]:
                    return await self._fill(name, words, fitting, moves)
                return await self._complete(name, words, moves)
            except Cancelled as cancelled:
                if str(cancelled):
                    say([Span(str(cancelled), "red")])

    def _menu(self, available: set[str]) -> list[Span]:
        parts = [Span("Action ", "bold")]
        for name in self._names:
            label, key = name.replace("_", " ").capitalize(), self._keys.get(name)
            if key is not None:
                place = label.lower().index(key)
                label = f"{label[:place]}[{label[place]}]{label[place + 1 :]}"
            parts += [Span(label, "" if name in available else "dim"), Span(" | " if name != QUIT else ": ")]
        return parts

    def _explain(self, moves: Sequence[Command], templates: Sequence[Template]) -> None:
        say("Type an action's letter or name, and you are asked for each part. An empty answer goes back.")
        picked = {type_name(each.command) for each in templates}
        examples: dict[str, str] = {}
        for move in moves:
            if move.__struct_fields__ and type_name(move) not in picked:
                parts = (shown(value) for value in msgspec.to_builtins(move).values() if value is not None)
                examples.setdefault(type_name(move), " ".join(parts).strip())
        if examples:
            say(f"Or type it all at once, as in: {'; '.join(examples.values())}")

    def _action(self, words: deque[str]) -> str | None:
        first = words.popleft().lower()
        if words and (two_words := f"{first}_{words[0].lower()}") in self._types:
            words.popleft()
            return two_words
        for name in self._names:
            if first in (name, self._keys.get(name)):
                return name
        begun = [name for name in self._names if name.startswith(first)]
        return begun[0] if len(begun) == 1 else None

    async def _fill(
        self, name: str, words: deque[str], templates: Sequence[Template], moves: Sequence[Command]
    ) -> dict[str, Any]:
        """Templates of one type differ in their other fields, so those come first."""
        bases = [msgspec.to_builtins(each.command) for each in templates]
        alike = {key for key in bases[0] if all(base.get(key) == bases[0][key] for base in bases)}
        chosen = await self._fields(name, words, bases, skip=alike) if len(bases) > 1 else {}
        for template, base in zip(templates, bases, strict=True):
            if all(base.get(key) == value for key, value in chosen.items()):
                prompt = TemplatePrompt(template, _shortcuts(moves, template), self._keyboard)
                return dict(msgspec.to_builtins(await prompt.fill(words)))
        raise Cancelled(f"You can't do that now: {' '.join(map(shown, chosen.values()))}")

    async def _complete(self, name: str, words: deque[str], moves: Sequence[Command]) -> dict[str, Any]:
        candidates = [msgspec.to_builtins(move) for move in moves if type_name(move) == name]
        command = await self._fields(name, words, candidates)
        if words:
            raise Cancelled(f"{words[0]!r} is one word too many.")
        if name == type_name(Resign) and not await confirm(self._keyboard, "Resign?"):
            raise Cancelled
        return command

    async def _fields(
        self, name: str, words: deque[str], candidates: Sequence[dict[str, Any]], skip: Container[str] = ()
    ) -> dict[str, Any]:
        """Takes what it uses out of `words`."""
        command: dict[str, Any] = {"type": name}
        shape = inspect.type_info(self._types[name])
        assert isinstance(shape, inspect.StructType)
        for field in shape.fields:
            key = field.encode_name
            if key in skip:
                continue
            choices = list({shown(move[key]): move[key] for move in candidates if key in move}.values())
            if not words and (field.required or len(choices) > 1):
                if not candidates:
                    raise Cancelled(f"You can't do that now: {' '.join(map(shown, command.values()))}")
                words += words_of(await self._keyboard.ask(_question(key, choices)))
                if not words:
                    raise Cancelled
            if words:
                if words[0] not in choices:
                    for place, word in enumerate(list(words)):
                        words[place] = self._spellings.get(word.lower(), word)
                command[key] = _take(words, field.type, key)
                candidates = [move for move in candidates if move.get(key) == command[key]]
            elif choices:
                command[key] = choices[0]
        return command


async def confirm(keyboard: Keyboard, question: str) -> bool:
    return (await keyboard.ask(f"{question} [y/N] ")).lower() in ("y", "yes")


def _assign_keys(names: Sequence[str]) -> dict[str, str]:
    """Each name gets its first letter that is still free, or failing that none."""
    keys: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if free := [letter for letter in name if letter.isalpha() and letter not in keys.values()]:
            keys[name] = free[0]
    return keys


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def _shortcuts(moves: Sequence[Command], template: Template) -> dict[str, Command]:
    """The listed moves of a template's type that only switch a flag on, by the flag's name."""
    found = {}
    for move in moves:
        for field in move.__struct_fields__ if type(move) is type(template.command) else ():
            if getattr(move, field) is True and getattr(template.command, field) is not True:
                found[field] = move
    return found


def _question(name: str, choices: Sequence[Any]) -> list[Span]:
    more = " ..." if len(choices) > MAX_CHOICES_SHOWN else ""
    hint = f" ({' '.join(map(shown, choices[:MAX_CHOICES_SHOWN]))}{more})" if choices else ""
    return [Span(f"  {name.replace('_', ' ').capitalize()}", "bold"), Span(hint, "cyan"), Span(": ")]


def _take(words: deque[str], shape: inspect.Type, name: str) -> Any:
    """Take as many words as a value of this shape needs."""
    if not words:
        raise Cancelled(f"`{name}` is incomplete.")
    match shape:
        case inspect.UnionType(types=types):
            return _take(words, types[0], name)
        case inspect.TupleType(item_types=item_types):
            return tuple(_take(words, item, name) for item in item_types)
        case inspect.CollectionType(item_type=item_type):
            items = []
            while words:
                items.append(_take(words, item_type, name))
            return tuple(items)
    word = words.popleft()
    if isinstance(shape, inspect.BoolType):
        return word.lower() in ("y", "yes", "true", "1", name)
    if isinstance(shape, inspect.IntType):
        if not re.fullmatch(r"-?[0-9]{1,18}", word):
            raise Cancelled(f"`{name}` takes whole numbers, not {word!r}.")
        return int(word)
    return word
