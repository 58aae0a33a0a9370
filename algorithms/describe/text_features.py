"""Text Features."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.dialogs.text_parameters import text_encoder
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class TextFeatures(Algorithm):
    key = "textfeatures"
    title = tr("Text Features")
    summary = tr("Describes each unit by 50 values drawn from the posts made in it.")
    manual = tr(
        "Every post is encoded, however long. The vectors are pooled by unit, and reduced to their "
        "first 50 principal components. So compare only values from one run. A unit without posts "
        "gets null.\n\n"
        "For a BERT network, as in the ASOE paper, choose the encoder 'multilingual' or 'chinese'. "
        "Its first use downloads it, unless you name a folder that holds it. The default counts "
        "pieces of words, and downloads nothing.\n\n"
        "Posts that pile up on a generic point, such as the one for the whole city, are left out."
    )
    keywords = tr("BERT, embedding, Weibo, social media, posts, ASOE")
    needs = ("sklearn",)

    def parameters(self) -> list[Parameter]:
        return [
            shared.units(),
            *shared.posts(),
            *text_encoder(),
            *shared.prefix(),
            shared.units_output(tr("Text features")),
        ]

    def execute(self, job: Job) -> None:
        import numpy as np

        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources.city import City
        from ufa.algorithms.support.sources.posts import post_units, text_vectors
        from ufa.core.columns import Column

        job.worker.preload("ufa.core.text.space")
        layer = UnitLayer(job)
        city, encoder = City(job, layer), (job["TEXT_ENCODER"], job["TEXT_ENCODER_FOLDER"])
        vectors = text_vectors(city, *encoder, job.progress.part(0.35, 0.95))
        features = job.worker.call("ufa.core.text.space:text_features", vectors).astype(float)
        posts = np.bincount(post_units(city) + 1, minlength=len(layer) + 1)[1:]
        columns = {"posts": Column(posts, tr("Posts"))} | {
            f"tx{number}": Column(values, tr("Text feature {n}", n=number))
            for number, values in enumerate(features.T, 1)
        }
        layer.write(columns, styles.by_quantile(layer.prefix + "tx1", features[:, 0]))
