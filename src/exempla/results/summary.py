"""The photos that stand for a collection."""

from dataclasses import dataclass, field

from exempla._base.arrays import Floats, Ints
from exempla.results.grouping import Grouping


@dataclass(frozen=True, kw_only=True)
class Summary(Grouping):
    kind, noun = "summary", "exemplar"

    vectors: Floats = field(repr=False, compare=False)  # (n_photos, n_features)
    vector_rows: Ints = field(repr=False, compare=False)  # For each `Photo.index`, its row.

    @property
    def headline(self) -> str:
        aside = f", with {len(self.set_aside):,} set aside" if self.set_aside else ""
        return super().headline + aside
