"""Runs a plain Scrapy or scrapy-redis spider on the frontier, and carries its old crawl over."""
