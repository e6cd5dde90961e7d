"""How many processes to run."""

import os


def cores() -> int:
    """The cores that this process may use, which on a cluster is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
