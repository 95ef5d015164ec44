"""`stopwatch.py CORES COMMAND...` runs a command on that many cores, and prints its seconds and peak MB.

It is a process of its own because a child starts with its parent's peak memory.
"""

import os
import resource
import subprocess
import sys
from time import perf_counter

if __name__ == "__main__":
    cores, *command = sys.argv[1:]
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-int(cores) :])
    start = perf_counter()
    status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    seconds, peak = perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
    sys.exit(status)
