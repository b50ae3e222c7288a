"""All that the rules of a game or a service need to import."""

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.match import MatchFinished
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import names
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.asides import EMOTES
from runebus_domain.kernel.banks import due_for
from runebus_domain.kernel.bots import bot_move, bots_of
from runebus_domain.kernel.check import Check
from runebus_domain.kernel.collection import Arena, Card, Collection, PlayedCard, Stakes
from runebus_domain.kernel.content import ContentError, ContentFolder, Plugins, convert
from runebus_domain.kernel.decider import Change, Context, Decider, Decision, Sources
from runebus_domain.kernel.dice import Dice, seed_hash
from runebus_domain.kernel.draws import open_offer
from runebus_domain.kernel.game import (
    AnyGame,
    Aside,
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
from runebus_domain.kernel.goal_checks import event_fault, goal_fault, unknown_name
from runebus_domain.kernel.goals import Goal, GoalCounter, items_in, value_at
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.moves import waiting_seats
from runebus_domain.kernel.narration import verdict
from runebus_domain.kernel.opening import read_options, seats_wanted
from runebus_domain.kernel.owned import OwnedDecider, acting_operator
from runebus_domain.kernel.reaction import SendCommand, events_in
from runebus_domain.kernel.side_state import played_version
from runebus_domain.kernel.stand_ins import actor_of, bots_playing, seat_of
from runebus_domain.kernel.teaching import Caution, Teaching
from runebus_domain.kernel.teams import seats_by_team, teams_of
from runebus_domain.kernel.template import Option, Template
from runebus_domain.kernel.text import Span, Text, plain
from runebus_domain.kernel.times import read_time
from runebus_domain.kernel.versions import RulesNotInstalled, earlier_games, game_of, unknown_game

__all__ = [
    "EMOTES",
    "AggregateDecider",
    "AnyGame",
    "Arena",
    "Aside",
    "Bot",
    "BotTurn",
    "Card",
    "Caution",
    "Change",
    "Check",
    "Code",
    "Collection",
    "Command",
    "ContentError",
    "ContentFolder",
    "Context",
    "Decider",
    "Decision",
    "Dice",
    "Event",
    "Game",
    "Goal",
    "GoalCounter",
    "Match",
    "MatchFinished",
    "Opening",
    "Option",
    "OwnedDecider",
    "PlayedCard",
    "Plugins",
    "Refusal",
    "Result",
    "RulesNotInstalled",
    "SendCommand",
    "Sources",
    "Span",
    "Stakes",
    "Teaching",
    "Template",
    "Text",
    "Turn",
    "UndoPolicy",
    "acting_operator",
    "actor_of",
    "bot_move",
    "bots_of",
    "bots_playing",
    "convert",
    "due_for",
    "earlier_games",
    "event_fault",
    "events_in",
    "game_of",
    "goal_fault",
    "items_in",
    "names",
    "open_offer",
    "plain",
    "played_version",
    "read_options",
    "read_time",
    "seat_of",
    "seats_by_team",
    "seats_wanted",
    "seed_hash",
    "show_event",
    "show_state",
    "teams_of",
    "unknown_game",
    "unknown_name",
    "value_at",
    "verdict",
    "waiting_seats",
]
