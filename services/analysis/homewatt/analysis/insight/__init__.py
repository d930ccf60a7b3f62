"""What a home's readings say: totals, patterns, and why a bill changed."""
