"""`dev.py bench [SUBJECT...]`: run the benchmarks on the real data, and print a table of each."""

from __future__ import annotations

import importlib
import os
import sys
import tempfile
from pathlib import Path

from ufa.scripts.headless import start_qgis

SUBJECTS = (
    "trips",
    "blocks",
    "detection",
    "topics",
    "buildings",
    "accuracy",
    "building_accuracy",
    "imagery_accuracy",
    "suggestions",
    "algorithms",
)
DATA = Path(os.environ.get("UFA_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def main(subjects: list[str]) -> None:
    if not DATA.is_dir():
        sys.exit("The real data is absent; set UFA_DATA to its folder.")
    start_qgis()
    for subject in subjects or SUBJECTS:
        with tempfile.TemporaryDirectory() as scratch:
            rows = importlib.import_module(f"ufa.benchmarks.{subject}").run(DATA, Path(scratch))
        print(f"\n## {subject}\n\n| job | tool | seconds | peak MB | remark |\n|{' --- |' * 5}")
        for row in rows:
            memory = f"{row.peak_megabytes:,.0f}" if row.peak_megabytes else ""
            print(f"| {row.job} | {row.tool} | {row.seconds:.2f} | {memory} | {row.remark} |")


if __name__ == "__main__":
    main(sys.argv[1:])
