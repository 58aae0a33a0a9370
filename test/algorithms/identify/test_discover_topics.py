import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, column, legend, make_layer, point, run
from ufa.test.rhythms import KINDS, centre, rhythm_town

PLACES = {"home": "building=apartments", "work": "office=company", "bar": "amenity=pub"}
FUNCTIONS = {"home": "residence", "work": "office", "bar": "catering"}


def discover(log=None, **parameters):
    return run("discovertopics", log, **{**rhythm_town(), "TOPICS": 3, **parameters})


def probabilities(layer):
    return np.array([column(layer, f"ufa_t{n}") for n in (1, 2, 3)], float).T


def pois():
    places = [*((block, PLACES[kind]) for block, kind in enumerate(KINDS[:9])), (0, "amenity=pub")]
    return make_layer(
        "Point", [point(*centre(block)) for block, _ in places], category=[c for _, c in places]
    )


def test_topics_named_from_labels_and_their_entropy(tmp_path):
    result = discover(LABEL_FIELD="label", MIX_OUTPUT=tmp_path / "mix.gpkg")
    output = result["OUTPUT"]
    assert column(output, "ufa_class") == [*KINDS, None]
    assert result["KAPPA"] == 1
    mix = probabilities(output)[:12]
    assert mix.sum(axis=1) == pytest.approx(1)
    assert column(output, "ufa_topic") == [*(mix.argmax(axis=1) + 1), None]
    tie = column(output, "ufa_tie")
    assert tie[:12] == pytest.approx(-(mix * np.log2(mix)).sum(axis=1))
    assert tie[12] is None
    assert column(result["MIX_OUTPUT"], "ufa_tie") == tie
    assert len(legend(result["MIX_OUTPUT"])) == 7


def test_topics_named_from_pois_with_report_and_saved_model(tmp_path):
    model, report = tmp_path / "topics.ufamodel", tmp_path / "report.html"
    output = discover(POIS=pois(), REPORT=report, MODEL_OUTPUT=model)["OUTPUT"]
    expected = [*(FUNCTIONS[kind] for kind in KINDS), None]
    assert column(output, "ufa_class") == expected
    # FD of 1/3 and 1/4 make CP of 4/7 and 3/7.
    assert column(output, "ufa_fie") == [pytest.approx(0.985228), *[0] * 8, *[None] * 4]
    r = np.corrcoef(column(output, "ufa_tie")[:9], column(output, "ufa_fie")[:9])[0, 1]
    text = report.read_text(encoding="utf-8")
    for part in (f"{r:.3f}", ": residence", "No POIs", "level of mix", "Adjusted Rand"):
        assert part in text

    applied = run("applymodel", MODEL=model, **rhythm_town(backwards=True))["OUTPUT"]
    assert column(applied, "ufa_class")[::-1] == expected
    assert probabilities(applied)[::-1] == pytest.approx(probabilities(output), nan_ok=True)
    with pytest.raises(QgsProcessingException, match="days and hours"):
        run("applymodel", MODEL=model, **rhythm_town("2024-03-09"))


def test_one_group_without_names_whatever_the_row_order():
    settings = {"GROUPS": ["rest_day_origins"], "STARTS": 2}
    output = discover(**rhythm_town("2024-03-09"), **settings)["OUTPUT"]
    classes = column(output, "ufa_class")
    assert sorted(classes[:3]) == ["Topic 1", "Topic 2", "Topic 3"]
    assert classes == [*classes[:3] * 4, None]
    other = discover(**rhythm_town("2024-03-09", backwards=True), **settings)["OUTPUT"]
    np.testing.assert_array_equal(probabilities(other)[::-1], probabilities(output))


def test_units_that_are_alike_give_fewer_topics(tmp_path):
    log = Log()
    result = discover(log, GROUPS=["workday_destinations"], TOPICS=20, REPORT=tmp_path / "r.html")
    assert len(set(column(result["OUTPUT"], "ufa_topic")[:12])) == 3
    assert "only 3 topics" in log.text


def test_a_group_without_trips_is_named():
    with pytest.raises(QgsProcessingException, match="GROUPS"):
        discover(GROUPS=["rest_day_destinations"])


@pytest.mark.parametrize(
    "settings", [{"WORDS": "levels"}, {"METHOD": "kmeans"}, {"METHOD": "word2vec"}], ids=str
)
def test_the_other_reading_and_the_comparators(city, tmp_path, settings):
    inputs, model = {"UNITS": city["OUTPUT"], "TRIPS": city["TRIPS"]}, tmp_path / "m.ufamodel"
    outputs = {"MODEL_OUTPUT": model, "REPORT": tmp_path / "report.html"}
    result = run("discovertopics", **inputs, LABEL_FIELD="label", STARTS=2, **settings, **outputs)
    output = result["OUTPUT"]
    assert result["KAPPA"] > 0.05
    assert any(column(output, "ufa_tie")) == ("WORDS" in settings)
    applied = run("applymodel", MODEL=model, **inputs)["OUTPUT"]
    assert column(applied, "ufa_topic") == column(output, "ufa_topic")


def test_manhattan(data):
    result = run(
        "discovertopics",
        UNITS=data / "manhattan/benchmark_blocks.gpkg",
        TRIPS=data / "manhattan/trips.parquet",
        LABEL_FIELD="label",
        FOLD_FIELD="fold_spatial",
    )
    assert result["KAPPA"] >= 0.35
