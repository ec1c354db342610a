"""`exempla scenes` as a whole command, against the usual script as a whole."""

from benchmarks.harness import Row, data, exempla, faster, seconds, usual_script
from benchmarks.inputs import camera_photos, scratch, web_photos


def rows():
    out, index = ("--out", scratch("report")), scratch("scenes-index")
    exempla("scenes", web_photos(100))  # Downloads and compiles, as happens once.
    for work, folder, target in (
        ("150 photos of 8 megapixels", camera_photos(150), 2),
        ("421 holiday photos", data("scenes/holidays"), 1),
        ("1,000 unrelated photos (Corel)", data("collections/corel"), 1),
        ("1,000 web-size crops", web_photos(1000), 1),
    ):
        ours = exempla("scenes", folder, *out, index=index if "crops" in work else None)
        yield faster(
            f"{work}, empty index", ours.seconds, "script", usual_script(folder).seconds, target
        )

    again = exempla("scenes", folder, *out, "--strictness", 0.7, index=index)
    yield Row("The same with another strictness", seconds(again.seconds))
    more = exempla("scenes", folder, camera_photos(10), *out, index=index)
    added, before = more.value["stats"], ours.value["stats"]["compared"]
    yield Row(
        "The same with 10 more",
        seconds(more.seconds),
        "",
        f"{added['decoded']} decoded, {added['compared']:,} new comparisons to {before:,}",
        "10 decoded, 3% at most",
        added["decoded"] == 10 and added["compared"] <= 0.03 * before,
    )
    large = exempla("scenes", web_photos(10_000), *out, index=(index := scratch("scenes-large")))
    growth = large.seconds / ours.seconds
    yield Row(
        "10,000 web-size crops, empty index",
        f"{seconds(large.seconds)}, {large.gigabytes:.2f} GB",
        "",
        f"{growth:.1f}× as long as 1,000",
        "12× at most",
        growth <= 12,
    )
    again = exempla("scenes", web_photos(10_000), *out, "--strictness", 0.7, index=index)
    yield Row("The same with another strictness", seconds(again.seconds))
