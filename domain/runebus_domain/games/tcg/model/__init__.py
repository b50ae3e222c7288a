"""The duel's data: cards, state, commands, events and views."""
