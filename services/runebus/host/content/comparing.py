"""What differs between two sets of content files."""

from collections.abc import Mapping
from difflib import unified_diff

MAX_DIFF_CHARS = 200_000
# Comparing takes time by the square of this, at the worst.
MAX_LINES_COMPARED = 5_000


def changed_files(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [name for name in sorted({*old, *new}) if _lines(old, name) != _lines(new, name)]


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """As a unified diff."""
    lines: list[str] = []
    for name in changed_files(old, new):
        before, after = _lines(old, name) or [], _lines(new, name) or []
        labels = [name if name in files else "(no such file)" for files in (old, new)]
        lines += [f"--- {labels[0]}", f"+++ {labels[1]}"]
        if max(len(before), len(after)) > MAX_LINES_COMPARED:
            lines.append(f"(it has over {MAX_LINES_COMPARED:,} lines, so they aren't compared)")
        else:
            lines += list(unified_diff(before, after, lineterm="", n=2))[2:]
    text = "\n".join(lines)
    return text if len(text) <= MAX_DIFF_CHARS else f"{text[:MAX_DIFF_CHARS]}\n(the rest is left out)"


def _lines(files: Mapping[str, str], name: str) -> list[str] | None:
    return files[name].splitlines() if name in files else None
