"""Finds, installs and starts the embedded and local servers."""
