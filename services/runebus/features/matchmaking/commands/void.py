from runebus.extension.actions import Fields
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    Json,
    StoreFlags,
    Why,
    operator,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.matchmaking.actions import VOID

GROUP = "Operate"


def void(
    match: str, /, *, why: Why, by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Take back a finished match's winnings and trophies with new entries, on record under your name.

    Parameters
    ----------
    match
        Its id, as in match.0.mm-5c1f0a.
    """
    name = operator(by)

    changes = run(store, lambda context: context.act(VOID, match, Fields(), by=name, why=why)).data
    if json:
        say_json({"match": match, "by": name, "players": changes})
        return
    say(f"{match} is void.")
    say_table(
        ("Player", "Runes", "Trophies", ""),
        [
            (
                each.player,
                f"{each.runes:+,}",
                f"{each.trophies:+}",
                "; ".join(
                    [
                        *each.other_gains,
                        *(f"{amount:,} {unit} couldn't be taken" for amount, unit in each.shortfalls),
                    ]
                ),
            )
            for each in changes
        ],
    )
