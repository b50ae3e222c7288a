"""Turns the logs into Parquet files."""
