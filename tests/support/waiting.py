"""Waiting for a condition."""

import time

# The seconds after which a wait is taken for a hang. No test measures speed by it, so it leaves
# room for a loaded machine and for sanitizers.
PATIENCE = 600


def wait_for(condition, explain=str):
    """Returns the first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {PATIENCE} s\n{explain()}"
        time.sleep(0.15)
    return result
