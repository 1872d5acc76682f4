"""Waiting on a condition instead of sleeping."""

import time


def wait_for(condition, timeout=30, what=""):
    """Call `condition` until it gives something true, and return that."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout} s for {what or condition}; last got {value!r}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
