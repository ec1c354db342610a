"""The thumbnail inside a HEIC, which takes a fiftieth of the time of its picture."""

import io
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image

from exempla.photos.boxes import boxes_in
from exempla.photos.colour import VideoColour
from exempla.photos.picture import LARGER, Picture, picture_of, size_within
from exempla.photos.readers import open_image

_LEAST_SHARE = 0.45  # Of the pixels that were asked for. An iPhone's has 320 × 240, or 320 × 180.
_LEAST_CONTRAST = 32  # Levels. A flat one may be a stand-in, or hide the stars of a night sky.


def preview_of(file: BinaryIO, pixels: int, video: VideoColour | None) -> Picture | None:
    """None unless it truly shows the picture, and the file is whole."""
    image = open_image(file, "HEIF")
    width, height = size = image.size
    if width * height <= LARGER * pixels:
        return None
    if max(box.end for box in boxes_in(file)) > file.seek(0, io.SEEK_END):
        return None
    # The plugin takes only a thumbnail with the picture's shape, crop, rotation and colours.
    if not image.draft(None, size_within(size, _LEAST_SHARE * pixels)):
        return None
    picture = picture_of(image, pixels, size=size, video=video)
    if np.ptp(np.asarray(picture.grey)) < _LEAST_CONTRAST:
        return None
    # At the usual size, so that it compares with the pictures of other files.
    enlarged = picture.image.resize(size_within(picture.size, pixels), Image.Resampling.LANCZOS)
    return replace(picture, image=enlarged, is_preview=True)
