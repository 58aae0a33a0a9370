import numpy as np
import processing
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, legend, make_layer, run, trip_layer

AWAY = (-5000, -5000)
PEAKS = {"home": 7, "work": 18, "bar": 23}


def town(labels):
    """Twelve blocks in a row, whose trips leave at their kind's hour, and one without trips."""
    kinds = list(PEAKS) * 4
    trips = [
        ((700 * n + 50, 50), f"2024-03-04 {hour:02}:00", AWAY, "2024-03-04 23:30")
        for n, kind in enumerate(kinds)
        for hour in [PEAKS[kind]] * 9 + [n]
    ]
    blocks = make_layer("Polygon", [box(700 * n, 0, 100) for n in range(13)], label=labels)
    return {"UNITS": blocks, "TRIPS": trip_layer(trips)}, kinds


def test_names_every_unit_from_some_labels():
    inputs, kinds = town([*list(PEAKS) * 3, None, None, None, "home"])
    result = run("clusterhds", **inputs, LABEL_FIELD="label", NEIGHBORS=1)
    output = result["OUTPUT"]
    assert column(output, "ufa_class") == [*kinds, None]
    assert column(output, "ufa_cv") == [*kinds[:9], None, None, None, None]
    # The unit without trips is labelled, so it counts as wrong.
    assert result["ACCURACY"] == pytest.approx(9 / 10)
    assert legend(output) == ["bar", "home", "work", "No data"]
    assert output.fields().field("ufa_p2").alias() == "home"


def test_without_labels_it_gives_clusters_and_their_curves(tmp_path):
    inputs, _ = town([None] * 13)
    result = run("clusterhds", **inputs, CLUSTERS=3, REPORT=tmp_path / "report.html")
    clusters = column(result["OUTPUT"], "ufa_clust")
    assert sorted(clusters[:3]) == [1, 2, 3]
    assert clusters == [*clusters[:3] * 4, None]
    assert result["KAPPA"] is None
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "unvalidated" in report
    assert "<figcaption>Cluster 3" in report


def test_fine_classes_are_mapped_as_coarse_ones():
    inputs, kinds = town([*list(PEAKS) * 4, None])
    groups = ["work", "out", "bar", "out"]
    result = run("clusterhds", **inputs, LABEL_FIELD="label", CLASS_GROUPS=groups, NEIGHBORS=1)
    expected = ["home" if kind == "home" else "out" for kind in kinds]
    assert column(result["OUTPUT"], "ufa_class") == [*expected, None]
    assert result["KAPPA"] == 1


def test_too_few_labels_stop_and_a_rare_class_does_not():
    with pytest.raises(QgsProcessingException, match="Too few labels"):
        run("clusterhds", **town(["home", "work", *[None] * 11])[0], LABEL_FIELD="label")
    log = Log()
    run("clusterhds", log, **town(["zoo", *["a", "b"] * 6])[0], LABEL_FIELD="label")
    assert "“zoo” has too few labelled units" in log.text


def test_the_order_of_the_rows_does_not_matter(city):
    def classes(units):
        output = run("clusterhds", UNITS=units, TRIPS=city["TRIPS"], LABEL_FIELD="label")["OUTPUT"]
        fields = (column(output, name) for name in ("block_id", "ufa_cv", "ufa_conf"))
        return sorted(zip(*fields, strict=True))

    parameters = {"INPUT": city["OUTPUT"], "EXPRESSION": "block_id * 7919 % 101"}
    shuffled = processing.run("native:orderbyexpression", {**parameters, "OUTPUT": "memory:"})
    assert classes(shuffled["OUTPUT"]) == classes(city["OUTPUT"])


def test_the_distance_is_a_sum_of_six_norms():
    from ufa.core.methods.cluster_hds import spectral_distances

    these, those = np.random.default_rng(0).random((2, 7, 6, 24))
    expected = np.linalg.norm(these[:, None] - those, axis=3).sum(axis=2)
    assert np.vstack(list(spectral_distances(these, those))) == pytest.approx(expected, abs=1e-4)


def test_manhattan(data):
    result = run(
        "clusterhds",
        UNITS=data / "manhattan/benchmark_blocks.gpkg",
        TRIPS=data / "manhattan/trips.parquet",
        LABEL_FIELD="label",
        FOLD_FIELD="fold_spatial",
    )
    assert result["KAPPA"] >= 0.35
