"""From card files to cards: loading, checks, text, decks and prices."""
