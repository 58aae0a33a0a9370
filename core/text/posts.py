"""Which posts say something about the place where they lie."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.sources import Posts

TEXT_NAMES = (
    *("text", "content", "full text", "post", "tweet", "message", "caption", "review", "comment"),
    *("body", "article", "微博正文", "微博内容", "正文", "内容", "文本", "评论", "name", "名称"),
)

# A pile has all of these: so many posts, such a share of all, and so many times a usual place's.
FEWEST_POSTS = 30
LEAST_SHARE = 0.02
TIMES_USUAL = 10


def usable_posts(xy: np.ndarray, column: pa.Array, progress: Progress) -> Posts:
    """The posts that have text, links aside, and lie on no pile."""
    text = pc.replace_substring_regex(column.cast(pa.string()), r"https?://[!-~]*", " ")
    text = pc.utf8_trim_whitespace(text).fill_null("").to_numpy(zero_copy_only=False)
    has_text = text != ""
    progress.dropped((~has_text).sum(), tr("posts with no text"))
    xy, text = xy[has_text], text[has_text]
    piled, piles = on_piles(xy)
    progress.dropped(
        piled.sum(),
        tr("posts piled on {piles:,} generic points, such as a city's centre", piles=piles),
    )
    return Posts(xy[~piled], text[~piled])


def on_piles(xy: np.ndarray) -> tuple[np.ndarray, int]:
    """A mask of the posts that lie on a pile, and the number of piles."""
    if not len(xy):
        return np.zeros(0, bool), 0
    decimetres = np.round(xy, 1)
    _, place, posts = np.unique(
        decimetres[:, 0] + 1j * decimetres[:, 1], return_inverse=True, return_counts=True
    )
    usual = np.quantile(posts, 0.5, method="lower")
    is_pile = posts >= max(FEWEST_POSTS, LEAST_SHARE * len(xy), TIMES_USUAL * usual)
    return is_pile[place], int(is_pile.sum())
