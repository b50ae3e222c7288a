"""What `runebus contracts` writes for C#. The build has compiled all of it for .NET Standard 2.1."""

import re

from tests.support.dotnet import compile_program

GAMES = ("army", "awkward", "elementar", "spades", "tcg")
KINDS = ("album", "clan", "inventory", "membership", "profile", "rewards", "wallet")
MISTAKES = """
using Runebus.Games;
using Runebus.Kinds;

_ = new Elementar.Move(unit: "F1", to: (2, 0));
_ = new Clan.Found(name: "Owls");
_ = new Elementar.Move(unti: "F1", to: (2, 0));
_ = new Profile.PlayBot("tcg") { Dekc = "starter" };
_ = new Elementar.Move(unit: "F1");
_ = new Elementar.Move(unit: 1, to: (2, 0));
_ = new Clan.Found(nmae: "Owls");
"""


def test_the_types_read_every_field_of_real_updates(check, up):
    read = check("Typed.ReadEverything", up.url, ",".join(GAMES), ",".join(KINDS)).split()
    assert set(read) == {
        *(f"Games.{game}.{part}" for game in GAMES for part in ("Events", "Moves", "View")),
        *(f"Kinds.{kind}.{part}" for kind in KINDS for part in ("Events", "View")),
    }


def test_awkward_names_and_shapes_reach_the_game_and_come_back(check, up):
    check("Typed.SendAwkwardFields", up.url)


def test_a_misspelt_missing_or_mistyped_field_fails_to_compile(built, tmp_path):
    (source := tmp_path / "Mistakes.cs").write_text(MISTAKES)
    errors = compile_program(source, built("Checks").parent, status=1)
    assert sorted((int(line), code) for line, code in re.findall(r"\((\d+),\d+\): error (\w+)", errors)) == [
        (7, "CS1739"),
        (8, "CS0117"),
        (9, "CS7036"),
        (10, "CS1503"),
        (11, "CS1739"),
    ]
