"""What says how good a take is: its detail at each scale, its exposure and its compression."""

import math

import numpy as np
from PIL import Image

from exempla._base.arrays import Floats, Pixels
from exempla._base.jit import kernel, unsigned
from exempla.features import Extractor
from exempla.photos.picture import Picture

# In cycles across a square of the picture's area, so that a resized copy has the same spectrum.
FREQUENCIES = 2 ** np.arange(2, 13, 1 / 3)
GRID = 12
RECORD = np.dtype(
    [
        ("above", "<f2", (2, len(FREQUENCIES))),  # Levels of detail above each: across, and down.
        ("reach", "<f4"),  # The highest frequency that was looked at.
        ("grain", "<f2"),  # Levels of noise where the picture is smooth.
        ("brightness", "<f2"),
        ("black", "<f2"),  # The shares of pixels that are clipped.
        ("white", "<f2"),
        ("bits", "<f2"),  # Of the file, for each pixel.
        ("fine", "<f2", (GRID, GRID)),  # Levels of fine detail in each cell of the frame.
        ("coarse", "<f2", (GRID, GRID)),
    ]
)
_LINES = 200
_CELL_PIXELS = 1500


class Quality(Extractor):
    key, dtype = "quality-3", RECORD

    def extract(self, picture: Picture) -> bytes:
        levels = np.asarray(picture.grey)
        shares = np.array(picture.image.convert("L").histogram(), float)
        shares /= shares.sum()
        fields = (
            spectrum_of(levels),
            math.sqrt(levels.size) / 2,
            _grain(levels),
            (shares * np.arange(256)).sum() / 255,
            shares[:8].sum(),
            shares[250:].sum(),
            min(8 * picture.file_length / math.prod(picture.size), 24) or 24,
            *_cell_details(picture.grey),
        )
        return np.array(fields, RECORD).tobytes()


class FullQuality(Quality):
    """For the takes that their thumbnails cannot tell apart."""

    key, takes_preview = f"{Quality.key}:full", False


def spectrum_of(levels: Pixels) -> Floats:
    """(2, len(FREQUENCIES)): the levels of detail above each frequency, across and down."""
    return np.stack([_detail_above(levels), _detail_above(levels.T)])


def _cell_details(grey: Image.Image) -> tuple[Floats, Floats]:
    """At one size for every picture, so that the cells of any two can be compared."""
    side = math.sqrt(_CELL_PIXELS * min(max(grey.width / grey.height, 0.1), 10))
    cell = round(side / 4) * 4, round(_CELL_PIXELS / side / 4) * 4
    sized = grey.resize((GRID * cell[0], GRID * cell[1]))
    return _curvature(sized), _curvature(sized.reduce(4))


def _curvature(grey: Image.Image) -> Floats:
    """Each cell's second differences, two pixels apart, which leave out the noisiest detail.

    The geometric mean of across and down is low if a shake wiped out either.
    """
    sums = np.zeros((2, GRID, GRID))
    _sum_curvatures(np.pad(np.asarray(grey), 2, "edge"), sums)
    across, down = sums / (4 * grey.width * grey.height / GRID**2)
    return np.asarray((across * down) ** 0.25)


@kernel
def _sum_curvatures(padded: Pixels, sums: Floats) -> None:
    height, width = (padded.shape[0] - 4) // GRID, (padded.shape[1] - 4) // GRID
    for y in range(GRID * height):
        above, row, below = padded[y], padded[y + 2], padded[y + 4]
        for column in range(GRID):
            across = down = 0
            for x in range(column * width, (column + 1) * width):
                middle = 2 * np.int32(row[unsigned(x + 2)])
                across += (np.int32(row[unsigned(x)]) + row[unsigned(x + 4)] - middle) ** 2
                down += (np.int32(above[unsigned(x + 2)]) + below[unsigned(x + 2)] - middle) ** 2
            sums[0, y // height, column] += across
            sums[1, y // height, column] += down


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
