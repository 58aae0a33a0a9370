"""Learning topics with gensim, and the paper's two comparators."""

from __future__ import annotations

import warnings

import numpy as np
from gensim.models import LdaModel, Word2Vec
from scipy.special import psi
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from ufa.core.progress import Progress

# As in gensim.
MOST_ROUNDS = 50
# The mean change of a document's topic counts at which its inference stops.
SETTLED = 0.01
VECTOR_SIZE = 32
# A small city is read more often, or its vectors would stay near their random start.
WORDS_TO_READ = 600_000


def variational_step(
    documents: np.ndarray, word_weights: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """The E-step of LDA on a (document, word) table: each document's gamma, and the word counts.

    `word_weights` is exp E[log beta]. Documents start even, so none depends on a seed or on others.
    """
    gamma = np.ones((len(documents), len(word_weights)))
    rows, moving = np.arange(len(documents)), documents
    for _ in range(MOST_ROUNDS):
        topics = np.exp(psi(gamma[rows]))
        moved = alpha + topics * (moving / (topics @ word_weights + 1e-100) @ word_weights.T)
        unsettled = np.abs(moved - gamma[rows]).mean(axis=1) >= SETTLED
        gamma[rows] = moved
        if not unsettled.any():
            break
        rows, moving = rows[unsettled], moving[unsettled]
    topics = np.exp(psi(gamma))
    return gamma, word_weights * (topics.T @ (documents / (topics @ word_weights + 1e-100)))


class DenseLda(LdaModel):
    """gensim infers one document at a time. With so few words, all at once is far faster."""

    def inference(
        self, chunk: list[np.ndarray], collect_sstats: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        return variational_step(np.asarray(chunk), self.expElogbeta, self.alpha[0])


def learn_topics(
    documents: np.ndarray, count: int, passes: int, seed: int, progress: Progress
) -> np.ndarray:
    """(topic, word) Dirichlet parameters. There are fewer topics if the documents are too alike."""
    lengths = documents.sum(axis=1)
    # Topics that start as whole daily rhythms are readable after a few passes.
    start = k_means(np.sqrt(documents / lengths[:, None]), count, seed, lengths)[1]
    model = DenseLda(
        id2word={word: str(word) for word in range(documents.shape[1])},
        num_topics=start.max() + 1,
        chunksize=len(documents),
        update_every=0,
        decay=0,
        eval_every=None,
        random_state=seed,
        dtype=np.float64,
    )
    model.state.sstats = np.eye(model.num_topics)[start].T @ documents
    model.sync_state()
    for _ in progress.over(range(passes)):
        # Each update would otherwise count as further documents.
        model.state.numdocs = 0
        model.update(documents)
    return model.state.get_lambda()


def topic_probabilities(documents: np.ndarray, topics: np.ndarray) -> np.ndarray:
    word_weights = np.exp(psi(topics) - psi(topics.sum(axis=1, keepdims=True)))
    gamma = variational_step(documents, word_weights, 1 / len(topics))[0]
    return gamma / gamma.sum(axis=1, keepdims=True)


def word_vectors(sentences: np.ndarray, vocabulary: int, seed: int) -> np.ndarray:
    """(word, value) from (sentence, position) word numbers. Zeros for a word that never occurs."""
    # Only one worker gives the same vectors each time.
    model = Word2Vec(
        sentences.tolist(),
        vector_size=VECTOR_SIZE,
        epochs=int(np.clip(WORDS_TO_READ // sentences.size, 5, 100)),
        min_count=1,
        sample=0,
        seed=seed,
        workers=1,
    )
    vectors = np.zeros((vocabulary, VECTOR_SIZE))
    vectors[model.wv.index_to_key] = model.wv.vectors
    return vectors


def k_means(
    points: np.ndarray, count: int, seed: int, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The centres that end with members, and each point's."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model = KMeans(min(count, len(points)), n_init=1, random_state=seed)
        used, member = np.unique(model.fit_predict(points, None, weights), return_inverse=True)
    return model.cluster_centers_[used], member
