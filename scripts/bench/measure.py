"""Measures the time and peak memory of one command."""

import os
import subprocess
import time
from typing import NamedTuple


class Measurement(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_rss_mib: float


def measure_command(command: list[str]) -> Measurement:
    start_time = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, wait_status, usage = os.wait4(process.pid, 0)
    if (exit_code := os.waitstatus_to_exitcode(wait_status)) not in (0, 1):
        raise SystemExit(f"{' '.join(command)} failed with exit code {exit_code}")
    return Measurement(time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def select_median(measurements: list[Measurement]) -> Measurement:
    """Returns the measurement with the median `wall_seconds`."""
    return sorted(measurements)[len(measurements) // 2]
