"""The army battle as text."""
