"""What Runebus said of a store when it wrote it. A later version may say more, and never less."""

import json
import lzma
from itertools import zip_longest

import pytest

from tests.compatibility.command_line import ask
from tests.compatibility.topics import TOPICS

# These follow the calendar, or the installed formats, rules and content, and not only what is stored.
UNSETTLED = {
    "replay": {"format"},
    "ledger": {"claimable", "loot_left", "why_no_claim", "changes_at"},
    "album": {"star_costs"},
    "profile": {"arena", "next_arena"},
    "stats": {"as_of", "days", "players"},
    "audit": {"redecided", "folded_only"},
    "actions": {"title"},
}
QUERIES = (
    "SELECT kind, count(*) AS records, count(error) AS refusals FROM records GROUP BY ALL ORDER BY ALL",
    "SELECT match, seat, actor, mode, rank, payout FROM matches JOIN seats USING (match) ORDER BY ALL",
    "SELECT player, version, number, amount, account, purpose, balance FROM movements ORDER BY ALL",
    "SELECT order_id, number, card, rarity FROM pulls ORDER BY ALL",
)


def questions(facts, published):
    matches = [*facts["archived"], *facts["finished"], *(each["match"] for each in facts["live"])]
    players = [facts["players"][name] for name in ("test-ann", "test-bob", "test-erased")]
    accounts = [actor for name, actor in facts["players"].items() if name != "test-erased"]
    reports = (("ledger", "statement"), ("album", "show"), ("album", "receipts"), ("profile",), ("history",))
    return [
        *(("replay", match) for match in matches),
        *(("replay", each["match"], "--seat", "0") for each in facts["live"]),
        *((*report, player) for report in reports for player in players),
        *(("player", "show", account) for account in (*accounts, "test-operator")),
        *(("content", "history", name) for name in published),
        *(("sql", query) for query in QUERIES),
        *(
            each
            for name, own in facts["topics"].items()
            for each in TOPICS[name].questions(facts["cast"], own)
        ),
        ("sql", _topics_tables()),
        ("stats",),
        ("matches",),
        ("leaderboard", "tcg"),
        ("audit",),
    ]


def _topics_tables():
    """As one query, since each takes long to start."""
    tables = [each for topic in TOPICS.values() for each in getattr(topic, "TABLES", {}).items()]
    rows = "(SELECT list(t ORDER BY t) FROM (SELECT {1} FROM {0}) t) AS {0}"
    return "SELECT " + ", ".join(rows.format(*each) for each in tables)


def record_answers(folder, url, asked):
    answers = [[words, _without(UNSETTLED.get(words[0], ()), ask(*words, "--redis", url))] for words in asked]
    text = json.dumps(answers).encode()
    (folder / "answers.json.xz").write_bytes(lzma.compress(text))


def read_answers(folder):
    answers = json.loads(lzma.decompress((folder / "answers.json.xz").read_bytes()))
    return {tuple(words): answer for words, answer in answers}


def losses(then, now, where="$"):
    """Each place at which `now` doesn't hold what `then` did. An object may have gained fields."""
    if then == now:
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            yield from losses(value, now.get(name, ...), f"{where}.{name}")
    elif isinstance(then, list) and isinstance(now, list):
        for number, pair in enumerate(zip_longest(then, now, fillvalue=...)):
            yield from losses(*pair, f"{where}[{number}]")
    elif not (isinstance(then, float) and now == pytest.approx(then)):
        was, found = ("missing" if value is ... else f"{value!r:.200}" for value in (then, now))
        yield f"{where} was {was}, and is {found}"


def _without(names, value):
    if isinstance(value, dict):
        return {name: _without(names, each) for name, each in value.items() if name not in names}
    return [_without(names, each) for each in value] if isinstance(value, list) else value
