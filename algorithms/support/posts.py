"""Reading the posts."""

from __future__ import annotations

from ufa.algorithms.support.city import City
from ufa.algorithms.support.tables_sources import read_points
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.sources import Posts
from ufa.core.text.posts import TEXT_NAMES, usable_posts


def read_posts(city: City) -> Posts:
    """The posts that have text, without the piles on generic points."""
    return city.once("POSTS", lambda: _read(city))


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
