"""Items, offers and bundles."""
