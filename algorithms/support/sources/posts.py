"""Reading the posts, placing them in the units, and having them encoded."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.pois import REACH
from ufa.algorithms.support.tables.sources import read_points
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.sources import Posts
from ufa.core.text.posts import TEXT_NAMES, usable_posts
from ufa.core.text.vectors import UnitTexts, UnitVectors
from ufa.models.text_encoders import BUILT_IN, HUB_ENCODERS


def read_posts(city: City) -> Posts:
    """The posts that have text, without the piles on generic points."""
    return city.once("POSTS", lambda: _read(city))


def post_units(city: City) -> np.ndarray:
    """The unit that each of `read_posts` lies in or beside, or -1."""
    strays = tr("posts that are not in or beside any unit")
    return city.point_units("POSTS", read_posts(city).xy, REACH, strays)


def text_vectors(city: City, encoder: str, folder: str | None, progress: Progress) -> UnitVectors:
    """Each unit's posts as one vector, by the encoder in `folder` if given, else by `encoder`."""
    worker = city.job.worker
    texts = UnitTexts.of(read_posts(city).text, post_units(city), len(city.units))
    progress.info(
        tr(
            "Encoding {distinct:,} distinct texts of {posts:,} posts, with the encoder “{name}”.",
            distinct=len(texts.distinct),
            posts=len(texts.text),
            name=Path(folder).name if folder else encoder,
        )
    )
    if encoder == BUILT_IN and not folder:
        return worker.call("ufa.core.text.word_pieces:unit_vectors", texts, progress=progress)
    worker.require(("torch", "transformers"))
    own = Path(folder).absolute() if folder else ""
    found = worker.call(
        "ufa.models.hub:model_folder", HUB_ENCODERS.get(encoder), own, "TEXT_ENCODER_FOLDER"
    )
    return worker.call("ufa.models.text_bert:unit_vectors", texts, found, progress=progress)


def _read(city: City) -> Posts:
    job = city.job
    xy, columns = read_points(job, "POSTS", city.ground, {"TEXT_FIELD": TEXT_NAMES})
    posts = usable_posts(xy, columns["TEXT_FIELD"], job.progress) if columns else None
    if posts is None or not len(posts.text):
        raise UfaError(
            tr(
                "No text was found in {input}. Set {field} to the field that holds it.",
                input=job.label("POSTS"),
                field=job.label("TEXT_FIELD"),
            )
        )
    return posts
