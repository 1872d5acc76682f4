"""Pure functions from a page's bytes to links and raw fields."""
