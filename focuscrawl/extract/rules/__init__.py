"""Applies the rules of a task file to a page."""
