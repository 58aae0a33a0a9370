import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from ufa.core.ensemble.kernel import RIDGE, fit_kernel
from ufa.core.evidence.words import count_words


@pytest.mark.parametrize(("landmarks", "tolerance"), [(120, 1e-3), (119, 0.05)])
def test_the_kernel_and_its_held_out_rows_agree_with_refitting(landmarks, tolerance):
    generator = np.random.default_rng(0)
    values, targets = generator.normal(size=(120, 3)).astype("f"), generator.random((120, 2))
    hidden, mean = np.arange(120) < 30, targets.mean(axis=0)
    model, unseen = fit_kernel(values, targets, np.full(3, 0.5, "f"), [hidden], 0, landmarks)

    def reference(rows):
        ridge = KernelRidge(alpha=RIDGE, kernel="rbf", gamma=0.25)
        return ridge.fit(values[rows], targets[rows] - mean).predict(values) + mean

    assert model.predict(values) == pytest.approx(reference(slice(None)), abs=tolerance)
    assert unseen[hidden] == pytest.approx(reference(~hidden)[hidden], abs=tolerance)


def test_chinese_names_share_their_pairs_of_characters():
    words = count_words(
        np.arange(3), np.array(["第一小学", "实验小学", "Corner Deli"], object), "name"
    )
    first, second, third = (set(words.bucket[words.unit == unit]) for unit in range(3))
    assert [len(first), len(first & second), len(third), len(first & third)] == [3, 1, 2, 0]
