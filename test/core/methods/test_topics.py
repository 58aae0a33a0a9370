import numpy as np
import pytest
from gensim.models import LdaModel

from ufa.core.methods import topics_models as models
from ufa.core.methods.topics_naming import function_table, match_functions
from ufa.core.methods.topics_report import agreement
from ufa.core.methods.topics_words import level_words
from ufa.core.pois.categories import SCHEMES
from ufa.core.pois.mix import entropy, level_counts
from ufa.core.progress import Progress

# The paper's table 3: no data, and then the seven functions.
TABLE_3 = np.array(
    [
        [0.648, 0.038, 0.026, 0.113, 0.024, 0.057, 0.067, 0.028],
        [0.202, 0.070, 0.031, 0.163, 0.085, 0.078, 0.132, 0.240],
        [0.213, 0.113, 0.056, 0.163, 0.113, 0.225, 0.056, 0.063],
        [0.127, 0.127, 0.072, 0.218, 0.166, 0.126, 0.098, 0.066],
        [0.142, 0.219, 0.063, 0.204, 0.108, 0.101, 0.101, 0.063],
        [0.232, 0.089, 0.205, 0.188, 0.080, 0.080, 0.063, 0.063],
        [0.256, 0.147, 0.054, 0.116, 0.054, 0.116, 0.202, 0.054],
        [0.211, 0.139, 0.063, 0.177, 0.177, 0.089, 0.084, 0.059],
    ]
)


def test_table_3_yields_the_papers_names():
    names = [SCHEMES["seven"][column] for column in match_functions(TABLE_3[1:, 1:])]
    assert names == [
        "entertainment and shopping",
        "culture and education",
        "residence",
        "office",
        "catering",
        "leisure and sports",
        "medical and health",
    ]
    assert match_functions(TABLE_3).tolist() == [0, 7, 5, 3, 1, 2, 6, 4]


def test_no_topic_is_named_after_a_function_that_no_unit_has():
    table = function_table(np.array([0, 0, 1, 2, -1]), 3, np.array([0, -1, 2, 2, 1]), 3)
    assert table.tolist() == [[0.5, 0, 0, 0.5], [0, 0, 1, 0], [0, 0, 1, 0]]
    assert match_functions(table[:, :-1]).tolist() == [0, 2, 2]


def test_entropy_and_its_levels_by_hand():
    bits = entropy(np.array([[1, 0, 0], [0.5, 0.5, 0], [0.5, 0.25, 0.25], [np.nan] * 3]))
    assert bits == pytest.approx([0, 1, 1.5, np.nan], nan_ok=True)
    assert level_counts(np.append(bits, 3.8)) == [1, 1, 1, 0, 0, 1, 1]


def test_level_words_by_hand():
    assert level_words(np.array([[0, 2, 2], [1, 1, 1]]), 3).tolist() == [[1, 0, 2], [0, 3, 0]]


def test_agreement_ignores_how_topics_are_numbered():
    mixes = [np.eye(2)[topics] for topics in ([0, 0, 1, 1], [1, 1, 0, 0], [1, 0, 0, 0])]
    assert agreement(mixes)[0].tolist() == [1, 1, 0.75]


@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_are_found_and_inference_is_gensims(seed):
    generator = np.random.default_rng(seed)
    planted = np.kron(np.eye(3), np.full(4, 0.25)) * 0.94 + 0.005
    mixes = generator.dirichlet([0.2] * 3, 150)
    documents = np.array([generator.multinomial(200, row) for row in mixes @ planted], float)
    topics = models.learn_topics(documents, 3, 10, seed, Progress())
    # The prior of 1/3 on each of 36 cells, and every word counted once.
    assert topics.sum() == pytest.approx(documents.sum() + 12)
    order = (planted @ topics.T).argmax(axis=1)
    ours = models.topic_probabilities(documents, topics)
    assert np.abs(ours[:, order] - mixes).mean() < 0.04

    stock = LdaModel(id2word=dict(enumerate("abcdefghijkl")), num_topics=3, random_state=0)
    stock.state.sstats[...] = topics - stock.eta
    stock.sync_state()
    gamma = stock.inference([list(enumerate(row)) for row in documents])[0]
    assert ours == pytest.approx(gamma / gamma.sum(axis=1, keepdims=True), abs=0.002)
