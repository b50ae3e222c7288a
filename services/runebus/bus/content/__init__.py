"""Content in the store, and the other sources that a decision may draw on."""
