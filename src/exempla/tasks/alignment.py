"""How takes lie on each other, so that a viewer can show the same point of the scene in each."""

import numpy as np

from exempla._base.arrays import Floats, Ints, all_indices
from exempla.features.dinov2 import has_patches
from exempla.matching import Matcher
from exempla.matching.rotation import Views
from exempla.matching.verification import verified
from exempla.tasks.snapshot import Snapshot


def frame_maps(snapshot: Snapshot, takes: Ints, matcher: Matcher) -> Floats:
    """(n_takes, 2, 3): affine maps from the first take's frame to each, where sides run 0 to 1.

    Where no match is found, the frames are taken to be the same.
    """
    maps = np.tile(np.eye(3), (len(takes), 1, 1))
    if has_patches(matcher.embedder) and len(takes) > 1:
        others = all_indices(len(takes))[1:]
        pairs = np.stack([np.zeros_like(others), others], axis=1)
        pictures = snapshot.collection.features.subset(takes)
        # Keypoints are the more exact, and patches also place a take that is blurred.
        for found in (Views(pictures).maps(pairs), verified(pictures, pairs).maps):
            maps[1:] = np.where(found[:, 2:, 2:] != 0, found, maps[1:])
    return maps[:, :2]
