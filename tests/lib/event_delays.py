"""event_delays.py XPROBE ARGUMENT...: prints how late each event arrived.

Each event's `now_ns` is CLOCK_MONOTONIC at the call. The delays are in
milliseconds, shortest first.
"""
import re
import subprocess
import sys
import time

delays = []
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE) as xprobe:
    for line in xprobe.stdout:
        arrived_ns = time.clock_gettime_ns(time.CLOCK_MONOTONIC)
        if called := re.search(rb"now_ns=(\d+)", line):
            delays.append((arrived_ns - int(called[1])) // 1_000_000)
print(*sorted(delays))
sys.exit(xprobe.returncode)
