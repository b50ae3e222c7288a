"""CSV as the server writes it, and as the console does."""

import io
import json
import random
from datetime import date, timedelta

from runebus.analytics.spreadsheet import write_csv
from runebus.web import WEB
from tests.support.node import run_node

PIECES = [
    *"=+-@#'\"\t\r\n ,;.:/%$€()01٣eTzaPmxé太\uff1d\x1f\x85\xa0",
    "TRUE",
    "false",
    "Mar",
    "sept",
    "12",
    "😀",
]


def written(*rows):
    write_csv(rows[0], rows[1:], file := io.BytesIO())
    return file.getvalue().decode()


def in_console(expression):
    script = (WEB / "console/csv.js").read_text() + f"console.log(JSON.stringify({expression}))"
    return json.loads(run_node("--input-type=module", "-e", script))


def test_numbers_and_days_stay_what_they_are_and_nothing_else_can_begin_a_formula():
    row = [-5, 0.25, date(2026, 1, 2), None, "-5", "Zoë", timedelta(days=-1), float("-inf")]

    assert (
        written(["=a"], row) == '\ufeff"\'=a"\r\n-5,0.25,"2026-01-02","","\'-5","Zoë","\'-P1D","\'-inf"\r\n'
    )


def test_the_console_writes_the_same_file_as_the_server():
    chance = random.Random(23)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(0, 4))) for _ in range(3_000)]
    rows = [["text", "number"], *([text, number - 9] for number, text in enumerate(texts))]

    assert in_console(f"csvOf({json.dumps(rows)})").split("\r\n") == written(*rows).split("\r\n")


def test_the_console_turns_the_numbers_that_it_shows_back_into_numbers():
    shown = ["1,234.5", "\u22127", "+1,000", "12.3%", "\u2013", "=1+1"]

    assert in_console(f"{json.dumps(shown)}.map(asNumber)") == [1234.5, -7, 1000, 0.123, None, "=1+1"]
