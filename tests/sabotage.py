"""Loaded by the tests' Dask workers, which then die on a photo whose name asks for it."""

import os
from pathlib import Path

from exempla.collection import extraction

_decode = extraction.decode


def _decode_or_die(file, name, *size):
    once = Path(name).with_name(".died")
    if "poison" in Path(name).name or ("fatal-once" in name and not once.exists()):
        once.touch()
        os._exit(1)
    return _decode(file, name, *size)


def dask_setup(worker):
    extraction.decode = _decode_or_die
