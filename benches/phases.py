"""python phases.py FOLDER THREADS SAVED: prints the seconds of the scan itself, then those of saving it."""

import sys
import time

import scanner

started = time.perf_counter()
result = scanner.scan(sys.argv[1], threads=int(sys.argv[2]))
scanned = time.perf_counter()
result.save(sys.argv[3])
print(scanned - started, time.perf_counter() - scanned)
