"""Reads content folders, checks them and publishes them."""
