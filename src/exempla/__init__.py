"""Turn too many photos into the few that stand for the rest."""

import lazy_loader

__version__ = "0.1.0"

# The names are in __init__.pyi. Each is imported on first use, so that `--help` stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
