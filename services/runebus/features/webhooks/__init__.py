"""Tells a studio's other systems of events over HTTP, by the Standard Webhooks specification."""
