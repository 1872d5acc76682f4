"""Reads and writes task files: their YAML, their schema and their seed files."""
