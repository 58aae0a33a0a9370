"""Timing something, and the rows of the benchmark's table."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    job: str
    tool: str
    seconds: float
    peak_megabytes: float | None = None
    remark: str = ""


def timed(job: str, tool: str, work: Callable[[], object], remark: str = "") -> Measurement:
    """Time `work` in this process, where QGIS has started."""
    start = time.perf_counter()
    work()
    return Measurement(job, tool, time.perf_counter() - start, None, remark)


def timed_command(
    job: str, tool: str, command: Sequence[object], environment: Mapping[str, str] | None = None
) -> tuple[Measurement, str]:
    """A command's time from start to exit, the peak of its largest process, and its output."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if status:
        raise RuntimeError(f"{command} failed:\n{text[-2000:]}")
    kilobytes = usage.ru_maxrss / (1024 if os.uname().sysname == "Darwin" else 1)
    return Measurement(job, tool, seconds, kilobytes / 1024), text
