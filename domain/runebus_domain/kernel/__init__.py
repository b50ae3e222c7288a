"""All that a game needs to import."""

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel.collection import Arena, Card, Collection, Stakes
from runebus_domain.kernel.content import ContentError, ContentFolder, Plugins
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import (
    Bot,
    BotTurn,
    Game,
    Opening,
    Result,
    Turn,
    UndoPolicy,
    show_event,
    show_state,
)
from runebus_domain.kernel.template import Option, Template
from runebus_domain.kernel.text import Span, Text, plain

__all__ = [
    "Arena",
    "Bot",
    "BotTurn",
    "Card",
    "Code",
    "Collection",
    "Command",
    "ContentError",
    "ContentFolder",
    "Dice",
    "Event",
    "Game",
    "Opening",
    "Option",
    "Plugins",
    "Refusal",
    "Result",
    "Span",
    "Stakes",
    "Template",
    "Text",
    "Turn",
    "UndoPolicy",
    "plain",
    "show_event",
    "show_state",
]
