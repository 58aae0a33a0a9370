from collections import Counter

import pytest

from ufa.test.helpers import column, run


def test_each_method_scores_as_it_does_alone(city, tmp_path):
    inputs = {"UNITS": city["OUTPUT"], "TRIPS": city["TRIPS"], "LABEL_FIELD": "label", "FOLDS": 2}
    result = run("comparemethods", **inputs, SCORES="memory:", REPORT=tmp_path / "report.html")
    kappas = dict(zip(*(column(result["SCORES"], n) for n in ("method", "kappa")), strict=True))
    assert set(kappas) == {
        *("Identify Urban Functions", "Cluster HDS", "FCE Fusion", "Discover Topics (H-LDA)")
    }
    assert list(kappas.values()) == sorted(kappas.values(), reverse=True)
    assert kappas["Cluster HDS"] == pytest.approx(run("clusterhds", **inputs)["KAPPA"])
    assert result["KAPPA"] == max(kappas.values())

    output = result["OUTPUT"]
    answers = zip(*(column(output, f"ufa_m{n}") for n in range(1, 5)), strict=True)
    votes = [Counter(filter(None, each)) for each in answers]
    expected = [max(vote.values()) / vote.total() if vote else None for vote in votes]
    assert column(output, "ufa_agree") == pytest.approx(expected)
    assert "STET Integration did not run" in (tmp_path / "report.html").read_text(encoding="utf-8")
