"""The files that a path, a folder or a pattern stands for."""

import glob
from pathlib import Path

LAYERS = (".gpkg", ".shp", ".geojson", ".json", ".fgb", ".kml", ".sqlite", ".pbf", ".osm")
# What lies beside tables in a folder and is none.
_NOT_TABLES = (
    ".md .pdf .doc .docx .html .xml .png .jpg .py .ipynb .ini .db .crc .qml .qmd .qgz .csvt .prj "
    ".cpg .dbf .shx .sbn .sbx .qix .gpkg-wal .gpkg-shm"
)


def table_paths(pattern: str) -> list[Path]:
    # Windows puts quotes around a copied path.
    given = Path(pattern.strip('" ')).expanduser()
    if given.is_file():
        return [given]
    found = given.rglob("*") if given.is_dir() else map(Path, glob.glob(str(given), recursive=True))  # noqa: PTH207
    paths = sorted(path for path in found if path.is_file() and may_be_table(path.name))
    # Layers among tables are what earlier runs made of them.
    return [path for path in paths if path.suffix.lower() not in LAYERS] or paths


def may_be_table(name: str) -> bool:
    name = name.lower()
    return not name.startswith((".", "_", "~$", "readme", "licen")) and (
        Path(name).suffix not in _NOT_TABLES.split()
    )
