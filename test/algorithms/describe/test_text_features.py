import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import FIELD_TYPES, Log, box, column, make_layer, point, run


def text_features(posts, log=None, **options):
    """`posts` has the texts of each unit. Returns the (unit, 50) values."""
    units = make_layer("Polygon", [box(200 * n, 0, 100) for n in range(len(posts))])
    places = [point(200 * n + 10, i + 1) for n, own in enumerate(posts) for i in range(len(own))]
    layer = make_layer("Point", places, 微博正文=[text for own in posts for text in own])
    result = run("textfeatures", log, UNITS=units, POSTS=layer, **options)["OUTPUT"]
    return np.array([column(result, f"ufa_tx{n + 1}") for n in range(50)], float).T


def nearest(values):
    distances = np.linalg.norm(values[:, None] - values, axis=2)
    return np.where(np.eye(len(values)), np.inf, distances).argmin(axis=1).tolist()


def test_the_default_needs_no_hub_and_puts_like_texts_together(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    posts = [
        ["Shopping at the mall", "new shoes"],
        ["shoe shops in this MALL"],
        ["在图书馆复习考试"],
        ["图书馆里准备考试 http://t.cn/mall"],
        ["http://t.cn/only-a-link", " ", None],
        [],
    ]
    log = Log()
    values = text_features(posts, log)
    assert nearest(values[:4]) == [1, 0, 3, 2]
    assert np.isnan(values[4:]).all()
    assert "Dropped 3 posts with no text" in log.text
    reordered = text_features([own[::-1] for own in posts])
    np.testing.assert_allclose(reordered, values, atol=1e-6)

    with pytest.raises(QgsProcessingException, match=r"480 MB.*TEXT_ENCODER_FOLDER"):
        text_features(posts, TEXT_ENCODER="multilingual")
    with pytest.raises(QgsProcessingException, match="TEXT_ENCODER_FOLDER"):
        text_features(posts, TEXT_ENCODER_FOLDER=tmp_path)


def test_a_pile_on_a_generic_point_is_left_out():
    units = make_layer("Polygon", [box(0, 0, 100), box(200, 0, 100)])
    places = [point(50, 50)] * 40 + [point(210, n + 1) for n in range(55)]
    log, posts = Log(), make_layer("Point", places, text=["hello"] * 95)
    result = run("textfeatures", log, UNITS=units, POSTS=posts)["OUTPUT"]
    assert column(result, "ufa_posts") == [0, 55]
    assert column(result, "ufa_tx1") == [None, pytest.approx(0)]
    assert "Dropped 40 posts piled on" in log.text


def test_posts_without_a_text_field_ask_for_one():
    units, posts = make_layer("Polygon", [box(0, 0, 9)]), make_layer("Point", [point(1, 1)], n=[1])
    with pytest.raises(QgsProcessingException, match="TEXT_FIELD"):
        run("textfeatures", UNITS=units, POSTS=posts)


def test_the_network_matches_chinese_with_english_and_reads_to_the_end(monkeypatch):
    monkeypatch.setitem(FIELD_TYPES, str, "string(9000)")
    posts = [
        ["Studying for the exam in the library"],
        ["在图书馆复习准备考试"],
        ["Night shift at the factory again"],
        ["又在工厂上夜班"],
        ["the " * 600 + "Swimming at the beach. " * 30],
        ["the " * 600 + "Trading shares at the bank. " * 30],
    ]
    try:
        values = text_features(posts, TEXT_ENCODER="multilingual")
    except QgsProcessingException as error:
        if "Could not download" not in str(error):
            raise
        pytest.skip("the model hub cannot be reached")
    assert nearest(values) == [1, 0, 3, 2, 5, 4]
    assert np.linalg.norm(values[4] - values[5]) > 0.1
