"""The user's own edits, which phones and photo programs name after their originals."""

import numpy as np

from exempla._base.arrays import Ints
from exempla.collection import Collection
from exempla.features.dinov2 import Dinov2
from exempla.features.fingerprint import Fingerprint, miniature_vectors
from exempla.features.provenance import Provenance
from exempla.photos.names import may_name_edit, split_path, stem_of, unedited

_ALIKE = 0.5  # A cosine. An edit may be cropped and toned.


def named_edits(collection: Collection, *, with_model: bool) -> Ints:
    """(n_pairs, 2): each edit and its original.

    Two cameras may use one name. So the two must also share their moment, or if either has none,
    look alike.
    """
    paths = {at: photo.path for at, photo in enumerate(collection.photos) if photo.path}
    stems = {at: _stem(path) for at, path in paths.items() if may_name_edit(path)}
    wanted = {at: (folder, unedited(stem)) for at, (folder, stem) in stems.items()}
    wanted = {at: stem for at, stem in wanted.items() if stem != stems[at]}
    position_of = {_stem(path): at for at, path in paths.items()} if wanted else {}
    found = [(at, position_of[stem]) for at, stem in wanted.items() if stem in position_of]
    if not found or not collection.is_read:
        return np.empty((0, 2), np.int32)
    pairs = np.array(found, np.int32)
    features = collection.features.subset(pairs.ravel())
    times = features.table(Provenance())["exposed"].astype("M8[s]").reshape(-1, 2)
    vectors = (
        features.table(Dinov2()) if with_model else miniature_vectors(features.table(Fingerprint()))
    )
    look_alike = (vectors[::2] * vectors[1::2]).sum(axis=1) > _ALIKE
    return np.asarray(pairs[np.where(np.isnat(times).any(axis=1), look_alike, np.equal(*times.T))])


def _stem(path: str) -> tuple[str, str]:
    folder, name = split_path(path)
    return folder, stem_of(name)
