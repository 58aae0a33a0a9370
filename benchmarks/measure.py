"""Timing something, and the rows of the benchmark's table."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", usage.ru_maxrss)
sys.exit(bool(status))
"""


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


def best_of_three(measure: Callable[[], Sequence[Measurement]]) -> list[Measurement]:
    """Each tool's quickest run. `measure` runs every tool once, so that they take turns."""
    rounds = [measure() for _ in range(3)]
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def side_by_side(job: str, tools: Mapping[str, Callable[[], object]]) -> list[Measurement]:
    return best_of_three(lambda: [timed(job, tool, work) for tool, work in tools.items()])


def timed_command(
    job: str, tool: str, command: Sequence[object], environment: Mapping[str, str] | None = None
) -> tuple[Measurement, str]:
    """A command's time from start to exit, the peak of its largest process, and its output."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}")
    text, peak = done.stdout.rsplit(maxsplit=1)
    return Measurement(
        job, tool, seconds, int(peak) / 1024 ** (1 + (sys.platform == "darwin"))
    ), text
