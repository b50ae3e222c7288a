"""The analysts' tables: Parquet files in the archive's storage, and DuckDB views over them."""
