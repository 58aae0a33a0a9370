"""Every ordinary way of saving a table gives the result of the clean one."""

import csv
import gzip
import zipfile

import pandas as pd
import pytest
from qgis.core import QgsProcessingException

from ufa.core.tables import text
from ufa.test.helpers import Log, column, run
from ufa.test.table_samples import (
    ZONE,
    expected,
    extracted,
    fleet,
    points_of,
    rides,
    saved,
    trips_of,
)

FIXES = fleet()
NAMES = ["成都市第七中学", "老王火锅, 春熙路店", '中国建设银行 "支行"', "人民公园\n北门"] * 5
POIS = pd.DataFrame(
    {"name": NAMES, "type": "餐饮服务;中餐厅;火锅店", "lon": FIXES.lon[:20], "lat": FIXES.lat[:20]}
)


def plain(frame, **options):
    return frame.to_csv(index=False, **{"lineterminator": "\n", **options})


def dates(spelling):
    return lambda frame: plain(frame, date_format=spelling)


def with_line(frame, position, line):
    header, rest = plain(frame).split("\n", 1)
    return "\n".join([line, header, rest] if position == "above" else [header, line, rest])


def commas(frame):
    return "," * (len(frame.columns) - 1)


RESAVINGS = {
    "clean": plain,
    "semicolons": lambda f: plain(f, sep=";"),
    "tabs": lambda f: plain(f, sep="\t"),
    "bars": lambda f: plain(f, sep="|"),
    "spaces": lambda f: plain(f, sep=" "),
    "decimal comma": lambda f: plain(f, sep=";", decimal=","),
    "quoted decimal comma": lambda f: plain(f, decimal=","),
    "all quoted": lambda f: plain(f, quoting=csv.QUOTE_ALL),
    "space after separator": lambda f: plain(f, sep="\1", quoting=csv.QUOTE_ALL).replace(
        "\1", ", "
    ),
    "exponents": lambda f: plain(f, float_format="%.9e"),
    "crlf": lambda f: plain(f, lineterminator="\r\n"),
    "cr": lambda f: plain(f, lineterminator="\r", quoting=csv.QUOTE_NONNUMERIC),
    "no last line end": lambda f: plain(f).rstrip(),
    "trailing separator": lambda f: plain(f, lineterminator=",\n"),
    "empty last cells left out": lambda f: plain(f.assign(z=f.index % 3)).replace(",0\n", "\n"),
    "byte-order mark": lambda f: plain(f).encode("utf-8-sig"),
    "utf-16": lambda f: plain(f, sep="\t").encode("utf-16"),
    "gbk": lambda f: plain(f).encode("gbk"),
    "capitals": lambda f: plain(f.rename(columns=str.upper)),
    "padded names": lambda f: plain(f.rename(columns=" {} ".format)),
    "columns reversed": lambda f: plain(f[f.columns[::-1]]),
    "blank rows": lambda f: with_line(f, "below", "\n  \n") + "\n\n",
    "rows of separators": lambda f: plain(f) + f"{commas(f)}\n" * 3,
    "title": lambda f: with_line(f, "above", f"Export of 2024-05-18{commas(f)}\n{commas(f)}"),
    "details above": lambda f: with_line(f, "above", "sep=,\nRows,360\nExported,2024-05-18 10:00"),
    "units row": lambda f: with_line(f, "below", ",".join(["(unit)"] * len(f.columns))),
    "two exports joined": lambda f: plain(f[:7]) + plain(f[7:]),
    "day first": dates("%d/%m/%Y %H:%M:%S"),
    "month first": dates("%m/%d/%Y %I:%M:%S %p"),
    "dotted dates": dates("%d.%m.%Y %H:%M:%S"),
    "slashed dates": dates("%Y/%m/%d %H:%M:%S"),
    "month names": dates("%d %b %Y %H:%M:%S"),
    "digits only": dates("%Y%m%d%H%M%S"),
    "chinese dates": dates("%Y年%m月%d日 %H时%M分%S秒"),
    "offsets": dates("%Y-%m-%dT%H:%M:%S.000-05:00"),
    "twitter dates": dates("%a %b %d %H:%M:%S -0500 %Y"),
}


@pytest.mark.parametrize("kind", RESAVINGS)
def test_resaving(kind, tmp_path):
    def resaved(frame):
        content = RESAVINGS[kind](frame)
        (tmp_path / "table.csv").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return tmp_path / "table.csv"

    assert extracted(resaved(FIXES)) == expected(FIXES)
    assert trips_of(run("importtrips", FILES=resaved(rides(FIXES)))["OUTPUT"]) == expected(FIXES)
    pois = run("importpoints", FILES=resaved(POIS))["OUTPUT"]
    assert points_of(pois, "name") == list(zip(POIS.lon, POIS.lat, NAMES, strict=True))


def test_spaces_that_also_cut_the_timestamps(tmp_path):
    (tmp_path / "a.txt").write_text(FIXES.to_string(index=False), encoding="utf-8")
    assert extracted(tmp_path / "a.txt") == expected(FIXES)


def test_gzip_zip_and_parquet(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(plain(FIXES).encode()))
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("data/b.csv", plain(FIXES))
    FIXES.to_parquet(tmp_path / "c.parquet")
    FIXES.assign(time=FIXES.time.dt.tz_localize(ZONE)).to_parquet(tmp_path / "d.parquet")
    for name in ("a.csv.gz", "b.zip", "c.parquet", "d.parquet"):
        assert extracted(tmp_path / name) == expected(FIXES)


def test_excel_keeps_the_hours_and_joins_its_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="about")
        for name, rows in (("one", FIXES[:150]), ("two", FIXES[150:])):
            rows.to_excel(book, sheet_name=name, index=False, startrow=2)
            for cell in book.sheets[name]["B"]:
                cell.number_format = "yyyy/m/d h:mm;@"
    assert extracted(tmp_path / "a.xlsx") == expected(FIXES)


def test_blocks_may_end_inside_a_quoted_value_or_a_character(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 211)
    for encoding in ("utf-8", "gbk", "utf-16"):
        path = saved(tmp_path, POIS, encoding=encoding, lineterminator="\n")
        assert column(run("importpoints", FILES=path)["OUTPUT"], "name") == NAMES


def test_a_stray_quote_swallows_no_rows(tmp_path):
    texts = ['"Best pizza', "in", 'town" they say', "no"]
    lines = [f"{text}\t2.35{row}1\t48.8512\n" for row, text in enumerate(texts)]
    (tmp_path / "a.tsv").write_text("text\tlon\tlat\n" + "".join(lines), encoding="utf-8")
    assert column(run("importpoints", FILES=tmp_path / "a.tsv")["OUTPUT"], "text") == texts


def test_an_encoding_that_is_not_detected_is_asked_for(tmp_path):
    names = ["東京駅", "ラーメンやまだ", "セブンイレブン", "渋谷区役所"] * 5
    path = saved(tmp_path, POIS.assign(name=names, type="店"), encoding="cp932")
    with pytest.raises(QgsProcessingException, match="ENCODING"):
        run("importpoints", FILES=path)
    assert column(run("importpoints", FILES=path, ENCODING="Shift_JIS")["OUTPUT"], "name") == names


def test_bad_cells_and_a_cut_line_are_counted(tmp_path):
    fixes = FIXES.astype({"lon": object, "time": str})
    fixes.loc[2, "lon"], fixes.loc[3, "lon"], fixes.loc[4, "time"] = "#REF!", 999, "0000-00-00"
    path, log = tmp_path / "a.csv", Log()
    path.write_text(plain(fixes) + "104,2024-05-17 09:00:00,-87.4", encoding="utf-8")
    assert extracted(path, log) == expected(FIXES)
    for count in ("2 fixes with no possible position", "1 fixes with no readable time", "1 lines"):
        assert f"Dropped {count}" in log.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "no rows"),
        ("a.csv", b"id,time,lon,lat,status\n", "no rows"),
        ("a.csv", b"name,lon,lat\na,12,53421,41,88234\nb,12,53499,41,88111\n", "decimal comma"),
        ("a.csv", bytes(range(256)) * 20, "ENCODING|no rows"),
        ("a.csv.gz", gzip.compress(plain(FIXES).encode())[:900], "cannot be read"),
        ("a.parquet", b"not parquet", "cannot be read"),
        ("a.xlsx", b"not excel", "cannot be read"),
        ("a.xls", b"not excel", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_get_a_message(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(QgsProcessingException, match=message):
        run("importpoints", FILES=tmp_path / name)
