import pytest

from ufa.test.helpers import Log, box, column, make_layer, run


def units(**columns):
    rows = len(next(iter(columns.values())))
    sides = [200] + [100] * (rows - 1)
    return make_layer("Polygon", [box(300 * n, 0, side) for n, side in enumerate(sides)], **columns)


def test_scores_equal_hand_values(tmp_path):
    layer = units(
        truth=["a", "a", "a", "b", "b", "b", "b", None],
        ufa_cv=["a", "a", "b", "b", "b", "a", None, "a"],
        ufa_class=["a", "a", "a", "b", "b", "b", None, "a"],
    )
    result = run("assessaccuracy", UNITS=layer, LABEL_FIELD="truth", REPORT=tmp_path / "r.html")
    chance = (3 * 3 + 4 * 3) / 49
    assert result["ACCURACY"] == pytest.approx(4 / 7)
    assert result["KAPPA"] == pytest.approx((4 / 7 - chance) / (1 - chance))
    assert result["MACRO_F1"] == pytest.approx((4 / 6 + 4 / 7) / 2)
    assert result["MAJORITY_ACCURACY"] == pytest.approx(4 / 7)
    assert result["AREA_ACCURACY"] == pytest.approx(7 / 10, abs=1e-4)
    assert column(result["OUTPUT"], "ufa_check") == [
        *("right", "right", "wrong", "right", "right", "wrong", "wrong", None)
    ]
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert all(text in report for text in ("0.571", "Producer", "Confusion matrix", "85.7%"))


def test_numbers_and_their_text_are_one_class():
    layer = units(truth=[1.0, 2.0, 2.0], mine=["1", "2", "1"])
    result = run("assessaccuracy", UNITS=layer, LABEL_FIELD="truth", PREDICTED_FIELD="mine")
    assert result["ACCURACY"] == pytest.approx(2 / 3)


def test_scoring_the_fitted_field_is_said_aloud():
    log = Log()
    run("assessaccuracy", log, UNITS=units(t=["a", "b"], ufa_class=["a", "b"]), LABEL_FIELD="t")
    assert "is the fitted class" in log.text


def test_units_that_the_fit_had_no_label_for_are_scored_by_their_class():
    layer = units(truth=["a", "b", "b"], ufa_cv=["b", None, None], ufa_class=["a", "b", "b"])
    result = run("assessaccuracy", UNITS=layer, LABEL_FIELD="truth")
    assert column(result["OUTPUT"], "ufa_check") == ["wrong", "right", "right"]
