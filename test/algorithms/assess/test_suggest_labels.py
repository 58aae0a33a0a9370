from ufa.test.helpers import column, legend, opened, run


def suggest(city, **parameters):
    sources = {"POIS": city["POIS"], "BUILDINGS": city["BUILDINGS"]}
    return run("suggestlabels", UNITS=city["OUTPUT"], **sources, **parameters)


def test_picks_unlabelled_units_and_offers_the_classes(city, tmp_path):
    result = suggest(city, LABEL_FIELD="label", COUNT=12, UNITS_OUTPUT=tmp_path / "all.gpkg")
    assert sorted(column(result["OUTPUT"], "ufa_rank")) == list(range(1, 13))
    assert column(result["OUTPUT"], "label") == [None] * 12
    everything = opened(result["UNITS_OUTPUT"])
    assert column(everything, "label") == column(city["OUTPUT"], "label")
    assert legend(everything)[0] == "to label"
    for layer in (result["OUTPUT"], everything):
        widget = layer.editorWidgetSetup(layer.fields().indexOf("label"))
        assert widget.type() == "ValueMap"
        assert {"industrial": "industrial"} in widget.config()["map"]


def test_the_first_round_reaches_every_function_and_quarter(city):
    picks = suggest(city, COUNT=20)["OUTPUT"]
    assert len(set(column(picks, "function"))) == 5
    assert column(picks, "ufa_label") == [None] * 20
    middle = opened(city["OUTPUT"]).extent().center()
    centres = [each.geometry().centroid().asPoint() for each in picks.getFeatures()]
    assert len({(c.x() > middle.x(), c.y() > middle.y()) for c in centres}) == 4
