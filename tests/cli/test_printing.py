from runebus.cli.output.printing import say_table


def test_a_table_lines_up_never_wraps_and_shows_stored_text_as_text(capsys):
    long = "word " * 60 + "end"
    say_table(["Name", "Note"], [["漢字漢", long], ["[bold]", "a\nb\x1b[2J"], ["x", ""]])
    assert capsys.readouterr().out.split("\n") == [
        "Name    Note",
        f"漢字漢  {long}",
        "[bold]  a\ufffdb\ufffd[2J",
        "x",
        "",
    ]
