"""Names and numbers as the console writes them."""

from runebus_domain.games.elementar.model.events import Stat

_ABBREVIATIONS: dict[Stat, str] = {"attack": "ATK", "defence": "DEF", "movement": "MOV"}


def words(name: str) -> str:
    return name.replace("_", " ")


def title(name: str) -> str:
    return words(name).title()


def bonus(stat: Stat, amount: int) -> str:
    return f"{_ABBREVIATIONS[stat]}{amount:+}"
