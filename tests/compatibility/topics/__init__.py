"""What releases after 0.1.0 store, a module for each topic.

A topic's `live_through(stage)` stores it and returns its facts, and `questions(cast, facts)` lists the
commands whose answers are recorded. It may also have `CONTENT` to add to the content's files, `TABLES` with
the columns to record, and `carry_on(stage, facts)`, which uses what was stored in a later version.

Released stores have their facts under these names, so keep the names, and let `carry_on` take older facts.
"""

from tests.compatibility.topics import (
    community,
    goods,
    idle_player,
    matches,
    payments,
    rewards,
    seasons,
    setbacks,
    sign_in,
    staff,
    tournaments,
    webhooks,
)

# In the order in which they are played.
TOPICS = {
    "idle_player": idle_player,
    "goods": goods,
    "payments": payments,
    "rewards": rewards,
    "seasons": seasons,
    "setbacks": setbacks,
    # Its suspensions would end a party, an invitation or an entry.
    "staff": staff,
    "tournaments": tournaments,
    "matches": matches,
    "community": community,
    "sign_in": sign_in,
    "webhooks": webhooks,
}
