"""Runs a command, and writes its CPU seconds, wall seconds and peak bytes to a file.

It has to be a small process of its own, since a child's peak memory starts at that of its parent.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(report, "w") as file:  # noqa: PTH123
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
