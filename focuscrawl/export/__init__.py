"""Internal. Writes records and pages to files."""
