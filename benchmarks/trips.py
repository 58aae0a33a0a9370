"""From a CSV of GPS fixes to trips and hourly counts per block, against pandas and TransBigData.

The input repeats the San Francisco week. Each tool is one process, timed from start to exit,
and its best of three counts. With UFA_BENCH_HUGE=1, ten times as many fixes follow; they need
10 GB of disk.
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from ufa.benchmarks.measure import Measurement, best_of_three, timed_command
from ufa.scripts.dev import HOME, digest

HERE = Path(__file__).parent
FIXES = 10_000_000
WEEK = 7 * 86_400
PACIFIC_SUMMER_TIME = -7 * 3600
# The peer brings its own GDAL and PROJ, and must not see QGIS's.
PEER_ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHONPATH", "GDAL_", "PROJ_DATA"))
}


def run(data: Path, scratch: Path) -> list[Measurement]:
    import processing

    fixes, blocks = scratch / "fixes.csv", scratch / "blocks.gpkg"
    streets = data / "san_francisco" / "streets.gpkg"
    processing.run("ufa:generateblocks", {"ROADS": str(streets), "OUTPUT": str(blocks)})

    def measured(count: int, tool: str, *command: object) -> Measurement:
        job = f"{count // 10**6} million fixes to hourly counts"
        environment = None if tool == "ufa" else PEER_ENVIRONMENT
        row, output = timed_command(job, tool, [*command, fixes, blocks, scratch], environment)
        return replace(
            row, remark=next(line for line in output.splitlines() if line.endswith("trips"))
        )

    ours = ("ufa", sys.executable, "-m", "ufa.benchmarks.trips_job")
    theirs = ("pandas, TransBigData, GeoPandas", peer_python(), HERE / "trips_peer.py")
    write_fixes(data, fixes, FIXES)
    rows = best_of_three(lambda: [measured(FIXES, *ours), measured(FIXES, *theirs)])
    if os.environ.get("UFA_BENCH_HUGE"):
        write_fixes(data, fixes, 10 * FIXES)
        rows.append(measured(10 * FIXES, *ours))
    return rows


def peer_python() -> Path:
    """The interpreter of the peer's own environment, which is built on first use."""
    requirements = HERE / "trips_peer.txt"
    folder = HOME / f"peer-{digest(requirements.read_text(encoding='utf-8'))}"
    python, finished = folder / "bin" / "python", folder / "finished"
    if not finished.exists():
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        install = ["-m", "pip", "install", "--quiet", "-r", str(requirements)]
        subprocess.run([python, *install], check=True, env=PEER_ENVIRONMENT)
        finished.touch()
    return python


def write_fixes(data: Path, path: Path, count: int) -> None:
    """The same cabs, week after week, with local times such as 2008-05-20 00:04:06."""
    week = parquet.read_table(data / "san_francisco" / "fixes.parquet")
    options = csv.WriteOptions(include_header=False, quoting_style="none")
    with path.open("wb") as file:
        file.write(b"vehicle,time,lon,lat,occupied\n")
        for number, written in enumerate(range(0, count, len(week))):
            seconds = pc.add(week["time"].cast(pa.int64()), PACIFIC_SUMMER_TIME + number * WEEK)
            rows = week.set_column(
                week.column_names.index("time"), "time", seconds.cast(pa.timestamp("s"))
            )
            rows = rows.select(["cab", "time", "longitude", "latitude", "occupancy"])
            csv.write_csv(rows.slice(0, count - written), file, options)
