"""The monitor and the HTTP API."""
