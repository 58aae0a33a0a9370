"""Rasters for the tests, and a tile server on loopback."""

import contextlib
import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from osgeo import gdal, gdal_array
from PIL import Image

from ufa.test.helpers import CRS, EAST, NORTH

HALF_WORLD = 20037508.342789244
CAPABILITIES = """<WMT_MS_Capabilities version="1.1.1" xmlns:xlink="http://www.w3.org/1999/xlink">
<Capability><Request><GetMap><Format>image/png</Format><DCPType><HTTP><Get>
<OnlineResource xlink:href="http://127.0.0.1:{port}/wms?"/></Get></HTTP></DCPType></GetMap></Request>
<Layer><Name>photo</Name><Title>photo</Title><SRS>EPSG:3857</SRS>
<LatLonBoundingBox minx="-180" miny="-85" maxx="180" maxy="85"/></Layer>
</Capability></WMT_MS_Capabilities>"""


def write_raster(path, pixels, metres=1.0, no_data=None, crs=CRS, options=()):
    """(row, column, band) `pixels`, with their south-west corner at the test spot."""
    source = gdal_array.OpenArray(np.ascontiguousarray(pixels.transpose(2, 0, 1)))
    source.SetGeoTransform([EAST, metres, 0, NORTH + len(pixels) * metres, 0, -metres])
    gdal.Translate(str(path), source, outputSRS=crs, noData=no_data, creationOptions=list(options))
    return str(path)


def warped(source, path, crs, **options):
    gdal.Warp(str(path), str(source), dstSRS=crs, resampleAlg="cubic", **options)
    return str(path)


@contextlib.contextmanager
def served(path, status=200):
    """Serve a raster as XYZ tiles and as WMS. Yields the two layer sources."""
    # Warped beforehand: under QGIS 3.40, a thread that has used PROJ can crash as it ends.
    mercator = gdal.Warp(
        "", str(path), format="MEM", dstSRS="EPSG:3857", resampleAlg="bilinear", dstAlpha=True
    )
    left, step, _, top, _, _ = mercator.GetGeoTransform()
    picture = Image.fromarray(mercator.ReadAsArray().transpose(1, 2, 0))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            query = {k.upper(): v for k, v in parse_qsl(urlsplit(self.path).query)}
            if query.get("REQUEST") == "GetCapabilities":
                return self.answer(200, "text/xml", CAPABILITIES.format(port=port).encode())
            if "BBOX" in query:
                bounds = list(map(float, query["BBOX"].split(",")))
                width, height = int(query["WIDTH"]), int(query["HEIGHT"])
            else:
                zoom, x, y = map(int, re.findall(r"\d+", self.path))
                side, width, height = 2 * HALF_WORLD / 2**zoom, 256, 256
                west, north = x * side - HALF_WORLD, HALF_WORLD - y * side
                bounds = [west, north - side, west + side, north]
            west, south, east, north = bounds
            scale_x, scale_y = (east - west) / width / step, (north - south) / height / step
            to_source = (scale_x, 0, (west - left) / step, 0, scale_y, (top - north) / step)
            view = picture.transform(
                (width, height), Image.Transform.AFFINE, to_source, Image.Resampling.BILINEAR
            )
            png = io.BytesIO()
            view.save(png, "PNG", compress_level=0)
            return self.answer(status, "image/png", png.getvalue())

        def answer(self, code, kind, body):
            self.send_response(code)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        port = server.server_port
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield {
                "xyz": f"type=xyz&url=http://127.0.0.1:{port}/{{z}}/{{x}}/{{y}}.png&zmax=18",
                "wms": "crs=EPSG:3857&format=image/png&layers=photo&styles=&"
                f"url=http://127.0.0.1:{port}/wms",
            }
        finally:
            server.shutdown()
