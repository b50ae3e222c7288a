"""Lays out a battle. Whatever the options leave open comes from the content and the dice."""

from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import BattleBegan, Recruit
from runebus_domain.games.elementar.model.grid import SIZE, Board
from runebus_domain.games.elementar.model.options import Options, Placement
from runebus_domain.games.elementar.rules.setup_checks import check_setup
from runebus_domain.kernel import Opening, Refusal


def setup(options: Options, opening: Opening[Content]) -> list[BattleBegan] | Refusal:
    if refusal := check_setup(options, opening):
        return refusal
    content = opening.content
    factions = options.factions or _dealt_factions(options, opening)
    placements = options.units or _starting_armies(factions, content)
    return [
        BattleBegan(
            factions=factions,
            board=options.board or _shuffled_board(options, opening),
            units=tuple(_recruit(placement, factions, content) for placement in placements),
            random_events=options.random_events,
            round_limit=options.round_limit or content.rules.round_limit,
        )
    ]


def _dealt_factions(options: Options, opening: Opening[Content]) -> tuple[str, ...]:
    content = opening.content
    fielded = {content.units[unit.type].faction for unit in options.units or ()}
    # Dice always choose from sorted names, so no roll depends on the order of a set or of a file.
    return opening.dice.shuffled(sorted(fielded or content.factions), "factions")[: opening.seats]


def _shuffled_board(options: Options, opening: Opening[Content]) -> Board:
    terrain = opening.content.terrain
    shares = options.terrain_shares or {name: each.share for name, each in terrain.items()}
    letters = "".join(terrain[name].letter * shares[name] for name in sorted(shares))
    cells = "".join(opening.dice.shuffled(letters, "board"))
    return tuple(cells[y * SIZE : (y + 1) * SIZE] for y in range(SIZE))


def _starting_armies(factions: tuple[str, ...], content: Content) -> tuple[Placement, ...]:
    return tuple(
        Placement(f"{content.factions[name].prefix}{place + 1}", unit_type, content.rules.starts[seat][place])
        for seat, name in enumerate(factions)
        for place, unit_type in enumerate(content.factions[name].army)
    )


def _recruit(placement: Placement, factions: tuple[str, ...], content: Content) -> Recruit:
    unit_type = content.units[placement.type]
    return Recruit(
        placement.id, placement.type, factions.index(unit_type.faction), unit_type.hp, placement.at
    )
