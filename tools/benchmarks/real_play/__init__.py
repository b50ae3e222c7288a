"""What real play costs, beside an earlier build in one run. See docs/performance.md."""
