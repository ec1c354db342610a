"""Clustering by exemplars. Arrays in, arrays out."""

import lazy_loader

# The estimators load on first use, since importing scikit-learn takes longer than most fits.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
