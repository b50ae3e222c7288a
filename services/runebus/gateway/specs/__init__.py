"""The published contracts, made from the structs and the routes."""
