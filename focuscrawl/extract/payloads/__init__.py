"""Finds the jobs in the data that a page's scripts start from, or that a site's API gives."""
