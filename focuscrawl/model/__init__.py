"""Data and its validation: tasks, runs, links, pages and records."""
