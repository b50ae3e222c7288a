"""Fills a `Template` at the keyboard: from one line, or by listing its options and asking."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import groupby

from runebus.cli.output.printing import say
from runebus.cli.play.answers import Cancelled, words_of
from runebus.cli.play.keyboard import Keyboard
from runebus_contracts.messages import Command
from runebus_domain.kernel.template import Option, Template
from runebus_domain.kernel.text import Span

BACK = "back"
CANCEL = "cancel"

_COUNT = re.compile(r"[x*]?([0-9]{1,9})")
_NUMBER_AND_COUNT = re.compile(r"([0-9]{1,9})([x*][0-9]{1,9})")


class TemplatePrompt:
    """`shortcuts` are whole commands that one word stands for, such as `random`."""

    def __init__(self, template: Template, shortcuts: Mapping[str, Command], keyboard: Keyboard) -> None:
        self._template = template
        self._shortcuts = shortcuts
        self._keyboard = keyboard
        options = template.options
        # Options that are numbers already keep them: `bid 3` must not mean the third bid.
        keep = all(type(each.value) is int for each in options) and len(
            {each.value for each in options}
        ) == len(options)
        self._numbered = {str(each.value if keep else place): each for place, each in enumerate(options, 1)}

    async def fill(self, words: deque[str]) -> Command:
        """With words, the command may be illegal, and the server says why. Without, only legal picks pass."""
        if words:
            return self._shortcut(words) or self._template.fill(self._read(words, None))
        return await self._ask()

    async def _ask(self) -> Command:
        template = self._template
        groups = list(dict.fromkeys(option.group for option in template.options))
        # Each answer so far, with the place of its group, so that `back` can take it away.
        answers: list[tuple[int, list[Option]]] = []
        place, listed = 0, None
        while True:
            picks = [pick for _, answer in answers for pick in answer]
            if place == len(groups):
                if len(picks) < template.fewest:
                    raise Cancelled(f"Pick at least {template.fewest}.")
                return template.fill(picks)
            group = groups[place]
            offered = [option for option in template.open_options(picks) if option.group == group]
            if not offered:
                place += 1
                continue
            if listed != place:
                self._list(offered, group, with_help=listed is None)
                listed = place
            words = words_of(await self._keyboard.ask(self._question(picks, group)))
            line = " ".join(words).lower()
            if command := self._shortcut(words):
                return command
            if line == CANCEL:
                raise Cancelled
            if line == BACK:
                place = answers.pop()[0] if answers else place
                continue
            try:
                answer = self._read(words, group)
                self._check(picks, answer)
            except Cancelled as mistake:
                say([Span(f"  {mistake}", "red")])
                continue
            answers.append((place, answer))
            if not answer:
                place += 1

    def _list(self, offered: Sequence[Option], group: str | None, *, with_help: bool) -> None:
        if with_help:
            repeats = any(option.group is None for option in self._template.options)
            hint = "Pick by number or name" + (", with a count as in `NAME 3` or `1x3`" if repeats else "")
            say([Span(f"  {hint}. Or type: {', '.join([*self._shortcuts, BACK, CANCEL])}.", "dim")])
        if group is not None:
            say([Span(f"  {group}", "bold")])
        for number, option in self._numbered.items():
            if option in offered:
                cost = f"  (costs {option.cost:,})" if option.cost else ""
                say([Span(f"  {number:>3}  ", "cyan"), option.label, Span(cost, "yellow")])

    def _question(self, picks: Sequence[Option], group: str | None) -> list[Span]:
        template = self._template
        notes = []
        if picks and group is None:
            runs = [(self._name(pick), len(list(run))) for pick, run in groupby(picks)]
            notes.append(", ".join(name if count == 1 else f"{name} x{count}" for name, count in runs))
        if (left := template.budget_left(picks)) is not None:
            notes.append(f"{left:,} of {template.budget:,} left")
        notes.append("Enter when done" if group is None else "Enter for none")
        title = group or template.field.replace("_", " ").capitalize()
        return [Span(f"  {title}", "bold"), Span(f" ({'; '.join(notes)})", "cyan"), Span(": ")]

    def _check(self, picks: Sequence[Option], answer: Sequence[Option]) -> None:
        template, picks = self._template, list(picks)
        for pick in answer:
            if pick not in template.options:
                raise Cancelled(f"{pick.label!r} is not on the list.")
            if len(picks) == template.most:
                raise Cancelled(f"Pick at most {template.most:,}.")
            if (left := template.budget_left(picks)) is not None and pick.cost > left:
                raise Cancelled(f"That is over the budget: no room for {self._name(pick)}.")
            if pick not in template.open_options(picks):
                raise Cancelled(f"Pick only one for {pick.group}.")
            picks.append(pick)

    def _shortcut(self, words: Sequence[str]) -> Command | None:
        return self._shortcuts.get(" ".join(words).lower())

    def _read(self, words: deque[str], group: str | None) -> list[Option]:
        picks: list[Option] = []
        while words:
            word = words.popleft()
            if joined := _NUMBER_AND_COUNT.fullmatch(word):
                word = joined[1]
                words.appendleft(joined[2])
            option, count = self._find(word, group), 1
            # After a name, a bare number is a count. After a number, it is the next option.
            takes_bare = word not in self._numbered and option.group is None
            if words and (times := _COUNT.fullmatch(words[0])) and (takes_bare or not words[0].isdigit()):
                words.popleft()
                count = int(times[1])
            if not count:
                raise Cancelled("A count is at least 1.")
            if len(picks) + count > self._template.most:
                raise Cancelled(f"Pick at most {self._template.most:,}.")
            picks += [option] * count
        return picks

    def _find(self, word: str, group: str | None) -> Option:
        if word in self._numbered:
            return self._numbered[word]
        options = self._template.options
        near = [option for option in options if group in (None, option.group)]
        found = [option for option in near if self._name(option).lower() == word.lower()] or [
            option for option in near if self._name(option).lower().startswith(word.lower())
        ]
        if len(found) == 1:
            return found[0]
        if found:
            raise Cancelled(f"{word!r} fits more than one option; give its number.")
        if not word.isdigit() and all(isinstance(option.value, str) for option in options):
            return Option(word, word)
        raise Cancelled(f"{word!r} is not on the list.")

    @staticmethod
    def _name(option: Option) -> str:
        return option.value if isinstance(option.value, str) else option.label
