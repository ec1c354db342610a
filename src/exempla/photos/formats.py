"""Which files are photos, by name and by first bytes."""

import re

# fmt: off
RAW_SUFFIXES = frozenset({
    "3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "kdc", "mef", "mos",
    "mrw", "nef", "nrw", "orf", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", "x3f",
})
# What a camera writes beside a RAW file.
DEVELOPED_SUFFIXES = frozenset({"jpg", "jpeg", "heic", "heif", "hif"})
PHOTO_SUFFIXES = RAW_SUFFIXES | DEVELOPED_SUFFIXES | {
    "apng", "avif", "bmp", "gif", "jfif", "jpe", "jxl", "mpo", "pbm", "pgm", "png", "pnm", "ppm",
    "tif", "tiff", "webp",
}
# Common beside photos, and never one, though a video's thumbnail or a partial copy starts like one.
OTHER_SUFFIXES = frozenset({
    "aae", "avi", "crdownload", "json", "lrv", "m4v", "mov", "mp4", "mts", "part", "thm", "tmp",
    "xml", "xmp",
})
# fmt: on

# Marks the pictures and folders that Exempla writes, which a later scan must not take for photos.
OUTPUT_COMMENT = b"Made by Exempla"
OUTPUT_MARKER = ".exempla-report"

HEAD_BYTES = 64
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n",
    "GIF": rb"GIF8[79]a",
    "WEBP": rb"RIFF....WEBP",
    "RAW": rb"....ftypcrx |II\*\0....CR|FUJIFILMCCD|IIR[OS]|MMOR|IIU\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....)+?avi[fs])",
    "HEIF": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    "JXL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "PPM": rb"P[1-6]\s+[#\d]",
}
_ANY_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), pattern) for name, pattern in _SIGNATURES.items()),
    re.DOTALL,
)


def suffix_of(path: str) -> str:
    return path.rpartition(".")[2].lower()


def is_our_output(head: bytes) -> bool:
    return OUTPUT_COMMENT in head[:256]


def format_of(head: bytes) -> str | None:
    match = _ANY_SIGNATURE.match(head)
    return match.lastgroup if match else None
