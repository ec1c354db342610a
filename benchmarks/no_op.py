"""For a Dask worker's --preload: it hashes each file, and returns one real photo's features."""

from PIL import Image
from skimage.data import coffee

from exempla.collection import extraction
from exempla.collection.usual import usual_extractors
from exempla.features.dinov2 import Dinov2
from exempla.photos.picture import picture_of


def dask_setup(worker):
    picture = picture_of(Image.fromarray(coffee()), Dinov2.pixels)
    values = {each.key: each.extract(picture) for each in usual_extractors(Dinov2())}
    extraction.decode = lambda *_: picture
    for each in usual_extractors(Dinov2()):
        # A new object each time, since pickle sends a repeated one once.
        type(each).extract = lambda self, _: bytes(memoryview(values[self.key]))
