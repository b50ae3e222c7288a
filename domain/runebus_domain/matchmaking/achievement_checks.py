"""Holds matchmaking's content against the installed games, and its rewards against the other content."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from runebus_contracts import bundles
from runebus_domain.kernel import ContentError, ContentFolder, goal_fault, unknown_name
from runebus_domain.matchmaking.pot_checks import why_unplayable
from runebus_domain.matchmaking.terms import CONTENT, NAME, Games, MatchmakingContent


def checked_content(games: Games) -> ContentFolder[MatchmakingContent]:
    """Matchmaking's content, as it is read to be checked or published."""

    def assemble(files: Mapping[str, Any]) -> MatchmakingContent:
        content = CONTENT.build(files)
        for name, achievement in content.achievements.items():
            if fault := goal_fault(achievement, games):
                file = next(file for file in files if file.startswith("achievements."))
                raise ContentError(file, f"{name}.{fault}")
        for name in content.terms.clocks:
            if name not in games:
                file = next(file for file in files if file.startswith("terms."))
                raise ContentError(file, f"clocks: {unknown_name(name, 'an installed game', games)}")
        for name, pots in content.pots.items():
            file = next(file for file in files if file.startswith("pots."))
            if name not in games:
                raise ContentError(file, unknown_name(name, "an installed game", games))
            for mode, pot in pots.items():
                if cause := why_unplayable(games[name], mode, pot, content.terms.ladder.daily_winnings):
                    raise ContentError(file, f"{name}.{cause}")
        return content

    return replace(CONTENT, assemble=assemble)


def reward_fault(content: Mapping[str, Any]) -> str | None:
    for name, achievement in content[NAME].achievements.items():
        if fault := bundles.fault(achievement.reward, content, "achievements.toml", f"{name}.reward"):
            return fault
    return None
