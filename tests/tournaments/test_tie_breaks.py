"""The worked example is the 16-player Swiss in Mario Held's "Exercises in Tie-Breaking", which FIDE published
in 2024 for its regulations of 2023. The figures were read from other projects' transcriptions of that paper,
which agree with one another."""

from runebus_domain.tournaments.standings import ABSENT, Round, cards_of, scores
from runebus_domain.tournaments.state import Board

# Each round is a result and an opponent. "f" is a forfeit, "bye" a bye, and "gone" a round that was missed.
# The last three columns are the points, Buchholz and Sonneborn-Berger.
CROSSTABLE = """
 1  +9    =13    =2     +15   =4     3.5  12.5   8.00
 2  +10   +7     =1     +16   =3     4.0  13.0   9.50
 3  =11   +6     +8     =4    =2     3.5  15.5  10.50
 4  +12   =bye   +13    =3    =1     3.5  15.0   9.75
 5  -13   -15    +11    =7    +10    2.5   8.5   4.25
 6  -14   -3     +bye   +10   +8     3.0  12.0   6.50
 7  +15   -2     -16    =5    -11    1.5  14.5   3.25
 8  =16   +14    -3     +13   -6     2.5  13.5   5.25
 9  -1    -10    =bye   -f    +bye   1.5   9.0   2.25
10  -2    +9     -15    -6    -5     1.0  13.0   1.50
11  =3    -16    -5     +f    +7     2.5  13.5   5.75
12  -4    +bye   +f     gone  gone   2.0  11.5   4.00
13  +5    =1     -4     -8    -14    1.5  14.0   4.25
14  +6    -8     -f     gone  +13    2.0  11.0   4.50
15  -7    +5     +10    -1    -16    2.0  12.0   3.50
16  =8    +11    +7     -2    +15    3.5  12.5   7.25
"""


def read(cell):
    if cell == "gone":
        return ABSENT
    return Round("-=+".index(cell[0]), cell[1:] if cell[1:].isdigit() else None, cell not in ("-f", "=bye"))


def test_the_tie_breaks_are_those_of_fides_worked_example():
    rows = [line.split() for line in CROSSTABLE.strip().splitlines()]
    found = scores({row[0]: list(map(read, row[1:6])) for row in rows}, is_swiss=True)
    assert {
        player: [each.points / 2, each.buchholz / 2, each.sonneborn_berger / 4]
        for player, each in found.items()
    } == {row[0]: list(map(float, row[6:])) for row in rows}


def test_boards_are_read_as_that_example_reads_its_crosstable():
    boards = [
        Board(("a", "b"), outcome="played", halves=(1, 1)),
        Board(("c", "d"), outcome="forfeit", halves=(0, 2)),
        Board(("e",), outcome="bye", halves=(2,)),
    ]
    assert cards_of("abcdef", [boards], "swiss") == {
        "a": [Round(1, "b", True)],
        "b": [Round(1, "a", True)],
        "c": [read("-f")],
        "d": [read("+f")],
        "e": [read("+bye")],
        "f": [read("gone")],
    }
    assert cards_of("abcde", [boards], "round-robin")["d"] == [Round(2, "c", True)]
