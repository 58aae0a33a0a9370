"""What analysts write today to get from GPS fixes to hourly counts per block.

Runs in the environment of `trips_peer.txt`: `trips_peer.py FIXES BLOCKS FOLDER`.
"""

import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
import transbigdata as tbd


def main(fixes_path: str, blocks_path: str, folder: Path) -> None:
    fixes = pd.read_csv(fixes_path)
    fixes = tbd.clean_taxi_status(fixes, ["vehicle", "time", "occupied"])
    od = tbd.taxigps_to_od(fixes, ["vehicle", "time", "lon", "lat", "occupied"])
    od["stime"], od["etime"] = pd.to_datetime(od["stime"]), pd.to_datetime(od["etime"])
    ends = np.stack([od[["slon", "slat"]], od[["elon", "elat"]]], axis=1)
    trips = gpd.GeoDataFrame(
        od[["vehicle", "stime", "etime"]], geometry=shapely.linestrings(ends), crs=4326
    )
    trips.to_file(folder / "peer_trips.gpkg")

    blocks = gpd.read_file(blocks_path)
    catchments = blocks.to_crs(blocks.estimate_utm_crs()).buffer(20).to_crs(4326).to_frame("shape")
    for end in "se":
        places = gpd.points_from_xy(od[f"{end}lon"], od[f"{end}lat"], crs=4326)
        points = gpd.GeoDataFrame({"hour": od[f"{end}time"].dt.hour}, geometry=places)
        counts = points.sjoin(catchments).groupby(["index_right", "hour"]).size().unstack()
        blocks = blocks.join(counts.add_prefix(end))
    blocks.to_file(folder / "peer_blocks.gpkg")
    print(f"{len(trips):,} trips")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
