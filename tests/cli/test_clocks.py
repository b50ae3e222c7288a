import os
import pty
import re
import subprocess
import sys

from runebus.cli.play.clocks import clocks_line
from runebus_contracts.match import Banks, MatchDeadlineSet

HOT_SEAT = ("play", "elementar", "--vs", "human", "--bank-seconds", "600", "--increment-seconds", "3000")


def test_the_clocks_line_counts_down_only_what_runs():
    banks = Banks((65_000, 3 * 86_400_000), (0,), 0, turn_due=31_000)
    line = clocks_line(("ann", "bob"), MatchDeadlineSet(31_000, 1_000, banks), 5_000)
    assert line == "This turn: 0:26 | ann 1:01* | bob 3 d 0 h"


def test_two_at_one_keyboard_see_their_banks_use_asides_and_agree_to_a_draw(cli):
    keys = ["/nonsense", "/GG", "/accept", "/draw", "end turn", "/accept", "n"]
    screen = cli(*HOT_SEAT, stdin="\n".join(keys)).stdout

    assert "Type one of /draw /accept /decline /hello /nice /oops /gg /point TARGET" in screen
    assert "Refused: no offer of a draw is open" in screen
    assert re.search(r"player\S+ (59:\d\d|1:00:00) \| player\S+ \d+:\d\d\*", screen)
    for sentence in (": Good game", "offers a draw", "A draw (agreement)"):
        assert sentence in screen


def test_in_a_terminal_the_clock_runs_and_ends_the_match_while_the_prompt_waits(url):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "runebus", "play", "elementar", "--bank-seconds", "3", "--redis", url]
    env = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
        try:
            os.close(theirs)
            screen = b""
            while b"New game?" not in screen:
                screen += os.read(ours, 65536)
            os.write(ours, b"n\n")
            assert process.wait() == 0
        finally:
            process.kill()
            os.close(ours)
    assert b"runs out of time and forfeits" in screen
    assert re.search(rb"\x1b\[1;1H\x1b\[7mplayer\S+ 0:0[01]\*", screen)
