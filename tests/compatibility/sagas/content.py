"""The content that the sagas need. It is published, so it stays whatever a later version bundles."""

import re
from datetime import UTC, datetime

from tests.compatibility.command_line import cli
from tests.compatibility.sagas.stage import TURN_SECONDS

BY = ("--by", "tester", "--why", "for the test")
CURRENCIES = """
[gems]
name = "Gems"
starting = 1_000
"""
POTS = """
[army.ladder]
fee = 101
currency = "gems"
rake = 5
"""
TRINKETS = """
name = "Trinkets"
price = 40
currency = "gems"
pack_size = 2
items = { golden_rune = "common" }
tiers = [{ name = "common" }]
"""
PRODUCTS = """
[kit]
name = "Kit"
bundle = { currencies = { gems = 50, runes = 500 }, items = { golden_rune = 1 }, packs = { trinkets = 1 } }
"""
BOARDS = """
[spent]
name = "Runes spent"
text = "Spend runes."
kind = "wallet"
event = "runes_debited"
value = "amount"
score = "sum"
"""
SEASONS = """
[race]
starts = 2020-01-01
then = [{later}{{ starts = 2999-01-01 }}]
rewards = [{{ top = 2, reward = {{ currencies = {{ gems = 7 }} }} }}]
"""
# For each name, in the order in which they depend on each other: files that are written whole.
FILES = {
    "ledger": {"currencies.toml": CURRENCIES},
    "shop": {"banners/trinkets.toml": TRINKETS},
    "matchmaking": {"pots.toml": POTS},
    "payments": {"products.toml": PRODUCTS},
    "leaderboards": {"boards.toml": BOARDS, "seasons.toml": SEASONS.format(later="")},
}
# For each name: a file, and a change to it.
CHANGES = {
    "shop": [("shop.toml", r"(?m)^standard = .*$", r'\g<0>\nalways = ["trinkets"]')],
    "matchmaking": [
        ("terms.toml", r"(?m)^(casual|ladder) = \d+$", rf"\1 = {TURN_SECONDS}"),
        # So that none fails while a busy machine writes the store.
        ("terms.toml", r"(?m)^pairing_seconds = \d+$", "pairing_seconds = 120"),
        # So that a duel which is resigned at once has a winner to pay.
        ("terms.toml", r"(?m)^min_turns = \d+$", "min_turns = 0"),
    ],
}


class Content:
    def __init__(self, url, drafts):
        self.url = url
        self.drafts = drafts
        self.later_seasons = []

    def publish_all(self):
        for name, files in FILES.items():
            cli("content", "export", name, self.drafts / name, "--bundled")
            for file, old, new in CHANGES.get(name, ()):
                path = self.drafts / name / file
                text, count = re.subn(old, new, path.read_text())
                assert count, f"{name}/{file} has nothing like {old}"
                path.write_text(text)
            self._publish(name, files)

    def end_season(self, second):
        """The race's next season starts then."""
        self.later_seasons.append(f"{{ starts = {datetime.fromtimestamp(second, UTC).isoformat()} }}, ")
        self._publish("leaderboards", {"seasons.toml": SEASONS.format(later="".join(self.later_seasons))})

    def _publish(self, name, files):
        for file, text in files.items():
            (self.drafts / name / file).write_text(text)
        cli("content", "publish", name, self.drafts / name, *BY, "--redis", self.url)
