"""`exempla scenes` as a whole command, against the usual script as a whole."""

from benchmarks.harness import Row, data, exempla, faster, seconds, usual_script
from benchmarks.inputs import camera_photos, scratch, web_photos


def rows():
    out, times = ("--out", scratch("report")), {}
    corel, crops = data("collections/corel"), web_photos(500)
    exempla("scenes", web_photos(100))  # Downloads and compiles, as happens once.

    def scenes(folder, *more):
        return exempla("scenes", folder, *more, *out, index=scratch(f"scenes-{folder.name}"))

    for work, folder, target in (
        ("150 photos of 8 megapixels", camera_photos(150), 2),
        ("421 holiday photos", data("scenes/holidays"), 1),
        ("500 web-size crops", crops, 1),
        ("1,000 unrelated photos (Corel)", corel, 1),
    ):
        times[folder] = scenes(folder)
        script = usual_script(folder).seconds
        yield faster(f"{work}, empty index", times[folder].seconds, "script", script, target)

    more = scenes(corel, web_photos(10))
    added, before = more.value["stats"], times[corel].value["stats"]["compared"]
    yield Row(
        "The same with 10 more",
        seconds(more.seconds),
        "",
        f"{added['decoded']} decoded, {added['compared']:,} new comparisons to {before:,}",
        "10 decoded, 3% at most",
        added["decoded"] == 10 and added["compared"] <= 0.03 * before,
    )
    large = scenes(web_photos(5000))
    growth = large.seconds / times[crops].seconds
    yield Row(
        "5,000 web-size crops, empty index",
        f"{seconds(large.seconds)}, {large.gigabytes:.2f} GB",
        "",
        f"{growth:.1f}× as long as 500",
        "12× at most",
        growth <= 12,
    )
    again = scenes(web_photos(5000), "--strictness", 0.7)
    yield Row("The same with another strictness", seconds(again.seconds))
