"""Splits a page that holds several adverts, a table of posts or bare titles into its jobs."""
