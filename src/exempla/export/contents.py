"""What goes into an exported file."""

import io
from datetime import datetime
from xml.sax.saxutils import escape

from PIL import ExifTags, Image, ImageCms

from exempla.photos.decoding import decode
from exempla.photos.opening import content_of
from exempla.photos.pixel_limit import MOST_PIXELS
from exempla.photos.readers import lock_if_huge

_XMP = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Exempla">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmp:Rating="{rating}">
   <dc:subject><rdf:Bag><rdf:li>{keyword}</rdf:li></rdf:Bag></dc:subject>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""


def sidecar(rating: int, keyword: str) -> bytes:
    return _XMP.format(rating=rating, keyword=escape(keyword)).encode()


def plain_jpeg(
    path: str, taken: datetime | None, pixels: int = MOST_PIXELS, quality: int = 95
) -> bytes:
    """Upright and in sRGB, which any printer and browser takes. Its only tag is the date."""
    with content_of(path) as file:
        picture = decode(file, path, pixels)
    tags, encoded = Image.Exif(), io.BytesIO()
    if taken:
        date = {ExifTags.Base.DateTimeOriginal: f"{taken:%Y:%m:%d %H:%M:%S}"}
        tags[ExifTags.IFD.Exif] = date
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[24:36] = bytes([7, 208, 0, 1, 0, 1] + [0] * 6)  # Its date, so that exports repeat.
    with lock_if_huge(picture.image.width * picture.image.height):
        picture.image.save(
            encoded, "JPEG", quality=quality, subsampling=0, exif=tags, icc_profile=bytes(profile)
        )
    return encoded.getvalue()
