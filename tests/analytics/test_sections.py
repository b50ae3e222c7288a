"""The features' sections of `stats`, on a few rows each. Day 0 is before the period."""

from datetime import UTC, datetime, timedelta

import duckdb

from runebus.features.inventory.stats import OFFERS
from runebus.features.matchmaking.stats import QUEUES
from runebus.features.payments.stats import PAYMENTS, Takings
from runebus.features.rewards.stats import EARNED

SINCE = datetime(2026, 3, 1, tzinfo=UTC)
FILTERS = {"since": int(SINCE.timestamp() * 1000), "game": None, "mode": None, "bots": False}


def day(number):
    return SINCE.replace(tzinfo=None) + timedelta(days=number - 1, hours=12)


def figures_of(section, table, rows):
    with duckdb.connect() as connection:
        connection.execute(f"CREATE TABLE {table}")
        marks = ", ".join("?" * len(rows[0]))
        connection.executemany(f"INSERT INTO {table.split()[0]} VALUES ({marks})", rows)

        def query(sql):
            used = {name: value for name, value in FILTERS.items() if f"${name}" in sql}
            return connection.execute(sql, used).fetchall()

        return section.figures(query)


def test_an_offers_takings_are_by_currency_and_leave_out_what_was_refunded_or_cancelled():
    price = {"gems": 2, "runes": 600}
    offers = figures_of(
        OFFERS,
        "offer_orders (player TEXT, offer TEXT, time TIMESTAMP, status TEXT, price MAP(TEXT, BIGINT))",
        [
            ("ann", "mat", day(1), "delivered", price),
            ("ann", "mat", day(2), "delivered", price),
            ("bob", "mat", day(0), "delivered", price),
            ("bob", "mat", day(1), "refunded", price),
            ("bob", "hat", day(1), "cancelled", price),
        ],
    )

    (table,) = OFFERS.text(offers)
    assert table.rows == [("mat", 2, 1, 1, 0, "4 gems, 1,200 runes"), ("hat", 0, 0, 0, 1, "-")]


def test_each_quest_is_counted_under_its_latest_name_and_all_gifts_together():
    rewards = figures_of(
        EARNED,
        "rewards (player TEXT, time TIMESTAMP, source TEXT, id TEXT, name TEXT, runes BIGINT, revoked BOOL)",
        [
            ("ann", day(0), "quest", "win", "Win", 100, False),
            ("ann", day(1), "quest", "win", "Win", 100, False),
            ("ann", day(2), "quest", "win", "Win once", 150, False),
            ("bob", day(1), "quest", "win", "Win", 100, True),
            ("bob", day(1), "quest", "play", "Play", 50, True),
            ("ann", day(1), "gift", "a", "Sorry", 10, False),
            ("bob", day(1), "gift", "b", "Thanks", 20, False),
        ],
    )

    (table,) = EARNED.text(rewards)
    assert table.rows == [
        ("gift", "all", 2, 2, 30, 0),
        ("quest", "Win once", 2, 1, 250, 1),
        ("quest", "Play", 0, 0, 0, 1),
    ]


def test_revenue_keeps_currencies_apart_counts_a_payer_once_and_leaves_out_tests():
    revenues = figures_of(
        PAYMENTS,
        "payments (player TEXT, product TEXT, paid TIMESTAMP, amount BIGINT, amount_refunded BIGINT,"
        " currency TEXT, test BOOL)",
        [
            ("ann", "bag", day(1), 499, 100, "USD", False),
            ("ann", "box", day(2), 999, None, "USD", False),
            ("bob", "bag", day(1), 500, 0, "JPY", False),
            ("bob", "bag", day(0), 499, 0, "USD", False),
            ("bob", "bag", day(1), 499, 0, "USD", True),
            ("bob", "bag", day(1), None, None, None, False),
        ],
    )

    (table,) = PAYMENTS.text(revenues)
    assert table.rows == [
        ("bag", 1, 1, "500 JPY", "0 JPY", "500 JPY"),
        ("All in JPY", 1, 1, "500 JPY", "0 JPY", "500 JPY"),
        ("bag", 1, 1, "4.99 USD", "1.00 USD", "3.99 USD"),
        ("box", 1, 1, "9.99 USD", "0.00 USD", "9.99 USD"),
        ("All in USD", 2, 1, "14.98 USD", "1.00 USD", "13.98 USD"),
    ]
    assert revenues[1].days == {day(1).date(): Takings(1, 1, 499, 100), day(2).date(): Takings(1, 1, 999, 0)}


def test_each_entry_fee_has_a_queue_of_its_own_that_is_named_for_it():
    queues = figures_of(
        QUEUES,
        "queue_tickets (game TEXT, mode TEXT, seats INT, time TIMESTAMP, seconds DOUBLE, with_bots BOOL,"
        " match TEXT, currency TEXT, fee BIGINT)",
        [
            ("army", "casual", 2, day(1), 3.0, False, *rest)
            for rest in [("m", None, 0), ("n", "gems", 1000), (None, "gems", 1000), ("o", "gems", 5)]
        ],
    )

    assert [(queue.matched.count, queue.matched.of) for queue in queues] == [(1, 1), (1, 1), (1, 2)]
    assert [line for line in QUEUES.text(queues) if not line.startswith(" ")] == [
        "army, casual, 2 seats",
        "army, casual, 2 seats, entry fee 5 gems",
        "army, casual, 2 seats, entry fee 1,000 gems",
    ]
