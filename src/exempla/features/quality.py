"""What says how good a take is: its detail at each scale, its exposure and its compression."""

import math

import numpy as np

from exempla.arrays import Floats, Pixels
from exempla.features import Extractor
from exempla.photos.colour import in_srgb
from exempla.photos.picture import Picture

# In cycles across a square of the picture's area, so that a resized copy has the same spectrum.
FREQUENCIES = 2 ** np.arange(2, 13, 1 / 3)
RECORD = np.dtype(
    [
        ("above", "<f2", (2, len(FREQUENCIES))),  # Levels of detail above each: across, and down.
        ("reach", "<f4"),  # The highest frequency that was looked at.
        ("grain", "<f2"),  # Levels of noise where the picture is smooth.
        ("brightness", "<f2"),
        ("black", "<f2"),  # The shares of pixels that are clipped.
        ("white", "<f2"),
        ("bits", "<f2"),  # Of the file, for each pixel.
    ]
)
_LINES = 200


class Quality(Extractor):
    key = "quality-2"

    def extract(self, picture: Picture) -> bytes:
        grey = picture.larger if picture.larger.mode == "L" else in_srgb(picture.larger, None, None)
        levels = np.asarray(grey.convert("L"))
        shares = np.array(picture.image.convert("L").histogram(), float)
        shares /= shares.sum()
        fields = (
            [_detail_above(levels), _detail_above(levels.T)],
            math.sqrt(levels.size) / 2,
            _grain(levels),
            (shares * np.arange(256)).sum() / 255,
            shares[:8].sum(),
            shares[250:].sum(),
            min(8 * picture.file_length / math.prod(picture.size), 24) or 24,
        )
        return np.array(fields, RECORD).tobytes()


class FullQuality(Quality):
    """From nearly every pixel, to tell a large original from an enlarged copy."""

    key = "quality-2-full"
    pixels = 12_000_000


def _detail_above(levels: Pixels) -> Floats:
    """Along the rows. Their differences are transformed, so that the ends make no false edge."""
    if levels.shape[1] < 4:
        return np.zeros(len(FREQUENCIES))
    rows = levels[np.linspace(0, len(levels) - 1, min(len(levels), _LINES)).round().astype(int)]
    steps = np.diff(rows.astype(np.float32), append=rows[:, -1:])
    cycles = np.fft.rfftfreq(steps.shape[1])[1:]
    power = np.square(np.abs(np.fft.rfft(steps)[:, 1:])).mean(axis=0)
    energy = power / (2 * np.square(steps.shape[1] * np.sin(np.pi * cycles)))
    tail = np.cumsum(energy[::-1])[::-1]
    above: Floats = np.interp(FREQUENCIES, cycles * math.sqrt(levels.size), tail, right=0)
    return np.sqrt(above)


def _grain(levels: Pixels) -> float:
    """The diagonal differences of 2 × 2 cells cancel slopes and straight edges, and leave noise."""
    rows = np.arange(0, len(levels) - 1, max(2, len(levels) // _LINES))
    steps = np.diff(levels[rows].astype(np.int16) - levels[rows + 1])
    runs = np.abs(steps[:, : steps.shape[1] // 32 * 32]).reshape(-1, 32).mean(axis=1)
    return float(np.quantile(runs, 0.25)) / 1.6 if len(runs) else 0.0
