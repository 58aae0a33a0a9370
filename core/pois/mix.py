"""Frequency density (FD), category proportion (CP) and the entropy of a mix."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from ufa.core.class_names import legend_name
from ufa.core.columns import Column, whole_numbers
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, decode
from ufa.core.progress import Progress

# A level includes its upper end, as in the paper: one bit, an even mix of two, is level 2.
MIX_BREAKS = [level / 2 + 1e-9 for level in range(1, 6)]
# Four fields for each must fit a Shapefile's 255.
MOST_CLASSES_WITH_FIELDS = 50


def entropy(shares: np.ndarray) -> np.ndarray:
    """Of each row, in bits. NaN stays NaN."""
    return special.entr(shares).sum(axis=1) / np.log(2)


def level_counts(entropies: np.ndarray) -> list[int]:
    """The units in each of the six levels, and then those without data."""
    levels = np.where(np.isnan(entropies), 6, np.searchsorted(MIX_BREAKS, entropies))
    return np.bincount(levels, minlength=7).tolist()


@dataclass(frozen=True)
class PoiMix:
    classes: list[str]
    # (unit, class). Sparse, since raw categories run to thousands.
    amounts: sparse.csr_array

    @classmethod
    def of(
        cls,
        classes: list[str],
        codes: np.ndarray,
        unit: np.ndarray,
        weights: np.ndarray,
        units: int,
    ) -> PoiMix:
        """From each POI's class, unit and weight. One that lacks any of them is left out."""
        kept = (codes != UNKNOWN) & (unit >= 0) & (weights > 0)
        cells = (weights[kept], (unit[kept], codes[kept]))
        return cls(classes, sparse.csr_array(cells, shape=(units, len(classes)), dtype=float))

    @cached_property
    def totals(self) -> np.ndarray:
        return self.amounts.sum(axis=1)

    @cached_property
    def frequency_density(self) -> sparse.csr_array:
        return self._like(self.amounts.data / self.amounts.sum(axis=0)[self.amounts.indices])

    @cached_property
    def category_proportion(self) -> sparse.csr_array:
        return self._shares_of_rows(self.frequency_density)

    @cached_property
    def dominant(self) -> np.ndarray:
        """The class of the largest CP; of equal ones, the first."""
        largest = self._like(self.category_proportion.data.round(12)).argmax(axis=1)
        return np.where(self.totals > 0, np.ravel(largest), UNKNOWN)

    @cached_property
    def fie(self) -> np.ndarray:
        terms = self._like(entropy(self.category_proportion.data[:, None]))
        return np.where(self.totals > 0, terms.sum(axis=1), np.nan)

    def mapped_functions(self) -> tuple[list[str], np.ndarray]:
        """Classes and codes for a map. Of very many classes, only those that dominate somewhere."""
        if len(self.classes) <= MOST_CLASSES_WITH_FIELDS:
            return self.classes, self.dominant
        used = np.unique(self.dominant[self.dominant != UNKNOWN])
        codes = np.where(self.dominant == UNKNOWN, UNKNOWN, np.searchsorted(used, self.dominant))
        return [self.classes[code] for code in used], codes

    def summary_columns(self) -> dict[str, Column]:
        return {
            "poi": Column(decode(self.classes, self.dominant), tr("Function by POIs")),
            "fie": Column(self.fie, tr("Mix of POIs (FIE)")),
        }

    def class_columns(self, counts: PoiMix, progress: Progress) -> dict[str, Column]:
        """Count, share, FD and CP of the commonest classes. `counts` is this mix unweighted."""
        commonest = np.argsort(-counts.amounts.sum(axis=0), kind="stable")
        shown = np.sort(commonest[:MOST_CLASSES_WITH_FIELDS])
        if len(shown) < len(self.classes):
            progress.info(
                tr(
                    "The function and FIE come from all {count:,} classes. The {shown} commonest "
                    "get fields of their own.",
                    count=len(self.classes),
                    shown=len(shown),
                )
            )
        every_unit, with_pois = np.ones(len(self.totals), bool), self.totals > 0
        columns = {"pois": Column(whole_numbers(counts.totals, every_unit), tr("POIs"))}
        for code, title, table, known in (
            ("pn", tr("POIs"), counts.amounts, every_unit),
            ("ps", tr("Share"), self._shares_of_rows(self.amounts), with_pois),
            ("fd", tr("FD"), self.frequency_density, every_unit),
            ("cp", tr("CP"), self.category_proportion, with_pois),
        ):
            for number, values in enumerate(table[:, shown].toarray().T):
                filled = values.astype(int) if code == "pn" else np.where(known, values, np.nan)
                name = legend_name(self.classes[shown[number]])
                columns[f"{code}{number + 1}"] = Column(filled, f"{title}: {name}")
        return columns

    def _like(self, values: np.ndarray) -> sparse.csr_array:
        cells = (values, self.amounts.indices, self.amounts.indptr)
        return sparse.csr_array(cells, shape=self.amounts.shape)

    def _shares_of_rows(self, table: sparse.csr_array) -> sparse.csr_array:
        return self._like(table.data / np.repeat(table.sum(axis=1), np.diff(table.indptr)))
