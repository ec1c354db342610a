"""For a Dask worker's --preload: it hashes each file, and returns one real photo's features."""

from PIL import Image
from skimage.data import coffee

from exempla.features.dinov2 import Dinov2
from exempla.index import reading
from exempla.photos.picture import picture_of
from exempla.tasks.collection import extractors_for


def dask_setup(worker):
    picture = picture_of(Image.fromarray(coffee()), Dinov2.pixels)
    values = {each.key: each.extract(picture) for each in extractors_for(Dinov2())}
    reading.decode = lambda *_: picture
    for each in extractors_for(Dinov2()):
        # A new object each time, since pickle sends a repeated one once.
        type(each).extract = lambda self, _: bytes(memoryview(values[self.key]))
