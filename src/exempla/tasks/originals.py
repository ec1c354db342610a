"""Which of a collection's photos are copies of one picture, and which of those is the original."""

from functools import partial

import numpy as np

from exempla._base.arrays import Floats, Ints, Mask, all_indices
from exempla._base.errors import UsageError
from exempla.cluster.spaces import space_of
from exempla.collection import Collection
from exempla.collection.full_comparison import compared_in_full
from exempla.collection.photo_features import PhotoFeatures
from exempla.copies.candidates import Candidates
from exempla.copies.tournament import originals_of
from exempla.features import index_key
from exempla.features.fingerprint import Fingerprint, pixels_of
from exempla.features.provenance import Provenance
from exempla.features.thumbnail import Thumbnail
from exempla.photos.files import PhotoFile

KEY = "copies-1"
_INDEX_KEY = f"{KEY}/{index_key(Thumbnail())}"


def find_originals(collection: Collection) -> Ints:
    """(n_photos,): the original of each photo's picture. Of identical files the first counts."""
    if not collection.is_read and collection.vectors is not None:
        return first_of_equals(collection.vectors)
    features, first_identical = collection.features, collection.first_identical
    ranked = likeliest_first(features, np.unique(first_identical))
    original_of = collection.remembered.array(
        partial(originals_among, features, ranked), KEY, ranked
    )
    return np.asarray(original_of[first_identical])


def originals_among(features: PhotoFeatures, ranked: Ints) -> Ints:
    """Among the `ranked` photos. Any other is its own original."""
    features.cache.progress("Looking for copies")

    def compare(places: Ints) -> Mask:
        pairs = ranked[places]
        leads = features.cached_pairs(_INDEX_KEY, 2, pairs, partial(compared_in_full, features))
        return np.asarray(features.in_order(pairs, leads) == 1)

    candidates = Candidates(
        features.table(Fingerprint())[ranked],
        features.table(Provenance())[ranked],
        lambda some: features.values(Thumbnail(), ranked[some]),
    )
    original_of = all_indices(len(features))
    original_of[ranked] = ranked[originals_of(len(ranked), candidates.among, compare)]
    return original_of


def likeliest_first(features: PhotoFeatures, photos: Ints) -> Ints:
    """These photos by how likely each is to be an original, before any two are compared."""
    fingerprints = features.table(Fingerprint())[photos]
    records = features.table(Provenance())[photos]
    # Of a picture and its mirror image, only the files' dates say which came first.
    files = (features.sources[at] for at in photos.tolist())
    dates = [file.modified if isinstance(file, PhotoFile) else 0 for file in files]
    keys = (
        records["step"],
        np.array(dates, float),
        -records["tags"].astype(int),
        -pixels_of(fingerprints),
    )
    return photos[np.lexsort((*keys, np.isnat(records["exposed"]), fingerprints["truncated"]))]


def first_of_equals(vectors: Floats) -> Ints:
    """For each of (n, n_features) vectors, the first that equals it."""
    try:
        _, places = space_of(vectors).without_copies()
    except ValueError as error:
        raise UsageError(str(error)) from error
    return np.asarray(np.unique(places, return_index=True)[1][places], np.int32)
