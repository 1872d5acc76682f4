"""Opens, judges, closes and reports each source of a run by itself."""
