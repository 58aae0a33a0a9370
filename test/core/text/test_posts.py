import numpy as np

from ufa.core.progress import Progress
from ufa.core.text import vectors
from ufa.core.text.posts import on_piles


def test_only_a_place_that_dwarfs_the_others_is_a_pile():
    places = np.random.default_rng(0).uniform(0, 5000, (300, 2))
    piled, piles = on_piles(np.repeat(places, [400, 25, *[2] * 298], axis=0))
    assert (piles, piled[:400].all(), piled[400:].any()) == (1, True, False)
    # Posts that were all moved to the middle of their units are no piles.
    assert on_piles(np.repeat(places[:4], [100, 60, 50, 200], axis=0))[1] == 0


def test_each_text_is_encoded_once_and_counts_as_often_as_it_is_posted(monkeypatch):
    monkeypatch.setattr(vectors, "TEXTS_PER_STEP", 2)
    encoded = []

    def encode(texts, progress):
        encoded.extend(texts)
        return np.array([[len(text), 1.0] for text in texts])

    posts = np.array(["ccc", "a", "a", "bb", "a", "outside"], object)
    texts = vectors.UnitTexts.of(posts, np.array([0, 0, 0, 2, 2, -1]), 3)
    pooled = vectors.pooled(texts, encode, Progress())
    assert encoded == ["a", "bb", "ccc"]
    assert pooled.matrix.toarray().tolist() == [[5, 3], [0, 0], [3, 2]]
    assert pooled.has_text.tolist() == [True, False, True]
