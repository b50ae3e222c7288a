"""Payments in real money."""
