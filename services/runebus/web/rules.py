"""Parses a game's rules.md into a tree, from which the page builds elements."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from runebus.host.content.text import read_text

# Text, or an element's tag, attributes and children.
Part: TypeAlias = "str | tuple[str, dict[str, object], list[Part]]"

# The pages' content security policy forbids the `style` that aligns a table's column.
_ATTRIBUTES = ("href", "src", "title", "start")
_GOAL = ("goal", "the goal")


@dataclass(frozen=True)
class Rules:
    """`title` is the heading that opens the file, and `summary` is the paragraph that follows it.

    `goal` is the paragraph under the heading "Goal", or else the summary.
    """

    title: str | None
    summary: str | None
    body: list[Part]
    goal: str | None = None


def read_rules(file: Path) -> Rules:
    parser = MarkdownIt("js-default")  # It has tables, and keeps HTML as text.
    blocks = list(SyntaxTreeNode(parser.parse(read_text(file))).children)
    title = _text(blocks.pop(0)) if blocks and blocks[0].type == "heading" else None
    summary = _text(blocks[0]) if blocks and blocks[0].type == "paragraph" else None
    goals = (
        _text(block)
        for heading, block in pairwise(blocks)
        if (heading.type, block.type) == ("heading", "paragraph") and _text(heading).lower() in _GOAL
    )
    body = [part for block in blocks for part in _parts(block)]
    return Rules(title or None, summary, body, next(goals, summary))


def _text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return " "
    return "".join(map(_text, node.children)) if node.children else node.content


def _parts(node: SyntaxTreeNode) -> list[Part]:
    children = [part for child in node.children for part in _parts(child)]
    attributes: dict[str, object] = {name: node.attrs[name] for name in _ATTRIBUTES if name in node.attrs}
    match node.type:
        case "text" | "softbreak":
            return [_text(node)]
        case "code_inline":
            return [("code", {}, [node.content])]
        case "fence" | "code_block":
            return [("pre", {}, [node.content])]
        case "image":
            return [("img", {**attributes, "alt": _text(node)}, [])]
    return children if node.hidden or not node.tag else [(node.tag, attributes, children)]
