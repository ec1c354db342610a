"""`exempla summarize` as a whole command, against the usual script."""

from benchmarks.harness import Row, data, exempla, faster, memory, python, seconds, usual_script
from benchmarks.inputs import INDEX, camera_photos, scratch, web_photos


def rows():
    corel, out = data("collections/corel"), ("--out", scratch("report"))
    exempla("summarize", web_photos(100), "-k", 5)  # Downloads and compiles, as happens once.

    usual = usual_script(corel)
    first, second = (
        exempla("summarize", corel, *out, index=scratch("corel-index")) for _ in range(2)
    )
    yield faster(
        "1,000 web-size photos, empty index",
        first.seconds,
        "script's loop",
        usual.value["embedding_seconds"],
        2,
    )
    share = second.seconds / usual.seconds
    yield Row(
        "The same again",
        seconds(second.seconds),
        f"whole script {seconds(usual.seconds)}",
        f"{share:.1%}",
        "3%",
        share <= 0.03,
    )

    camera = camera_photos(150)
    ours, usual = (
        exempla("summarize", camera, *out),
        usual_script(camera),
    )
    yield faster(
        "150 photos of 8 megapixels, empty index",
        ours.seconds,
        "script's loop",
        usual.value["embedding_seconds"],
        3,
    )

    first, second = (exempla("summarize", web_photos(20_000), *out, index=INDEX) for _ in range(2))
    yield Row(
        "20,000 web-size photos, empty index; and again",
        f"{seconds(first.seconds)}; {seconds(second.seconds)}",
    )
    yield memory("The same, peak memory", first, 1)
    held = exempla("cache", "info", index=INDEX).value
    yield Row("Size of the index, for each photo", f"{held['bytes'] / held['files'] / 1e3:.0f} kB")
    yield Row("`exempla --help`", seconds(python("-m", "exempla", "--help").seconds))

    warm = exempla("summarize", few := data("scenes/objects"))
    first = exempla(
        "summarize", few, NUMBA_CACHE_DIR=scratch("numba"), EXEMPLA_MODEL_DIR=scratch("models")
    )
    yield Row(
        "120 photos, first run after installing, the download apart",
        seconds(first.seconds),
        f"a later run {seconds(warm.seconds)}",
    )
