"""Our side of the trips benchmark, in a process of its own: `trips_job.py FIXES BLOCKS FOLDER`."""

import sys
from pathlib import Path

from ufa.scripts.headless import start_qgis


def main(fixes: str, blocks: str, folder: Path) -> None:
    start_qgis()
    import processing

    trips = processing.run(
        "ufa:extracttrips", {"FILES": fixes, "OUTPUT": str(folder / "trips.gpkg")}
    )
    counted = {"UNITS": blocks, "TRIPS": trips["OUTPUT"], "OUTPUT": str(folder / "hds.gpkg")}
    processing.run("ufa:computehds", counted)
    print(f"{trips['TRIP_COUNT']:,} trips")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
