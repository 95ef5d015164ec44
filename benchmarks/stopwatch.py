"""`stopwatch.py COMMAND...` runs a command on one core, and prints its processor seconds and peak MB.

It is a process of its own because a child starts with its parent's peak memory.
"""

import os
import resource
import subprocess
import sys

if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    status = subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    sys.exit(status)
