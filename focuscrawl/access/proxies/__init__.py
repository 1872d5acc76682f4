"""Sends a task's requests through its proxies."""
