"""Runs a command, and prints what it cost as JSON.

A child's peak memory starts from its parent's, so the parent has to be a small process like this.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began = time.perf_counter()
    status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=False).returncode
    clock, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([status, clock, used.ru_utime + used.ru_stime, peak]))
