"""Tells people of a run's new jobs: `message` words it, `delivery` sends it, `outbox` says when."""
