"""Runs a command, and adds its seconds and peak bytes as the last line of standard error.

A child's peak memory starts at its parent's, so the parent has to be this small.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    seconds = time.perf_counter() - started
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\n{seconds} {peak}", file=sys.stderr)
    sys.exit(status != 0)
