"""The loops that start, feed, recover, observe and end runs."""
