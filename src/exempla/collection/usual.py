"""The features that are computed when a photo is first decoded."""

from collections.abc import Sequence

from exempla.features import Embedder, Extractor, with_byproducts
from exempla.features.fingerprint import Fingerprint
from exempla.features.provenance import Provenance
from exempla.features.quality import Quality
from exempla.features.structure import Structure
from exempla.features.thumbnail import Thumbnail
from exempla.features.time_and_place import TimeAndPlace

# Every task needs the first four, and all but the search for duplicates need the others.
ALWAYS: Sequence[Extractor] = Fingerprint(), TimeAndPlace(), Provenance(), Thumbnail()
USUALLY: Sequence[Extractor] = Quality(), Structure()


def usual_extractors(
    embedder: Embedder | None, others: Sequence[Extractor] = USUALLY
) -> list[Extractor]:
    """What is computed from each photo when it is decoded. What has another source can wait."""
    return [each for each in (*with_byproducts(embedder), *ALWAYS, *others) if not each.source]
