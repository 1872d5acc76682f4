"""Benchmarks. Each prints a Markdown table; docs/benchmarks.md holds the current ones."""
