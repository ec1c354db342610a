"""Finding photos by words, summaries of what was found, and summaries with texts."""

import json
from functools import cache
from pathlib import Path
from statistics import mean, median

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import (
    Row,
    answer,
    at_least,
    data,
    exempla,
    faster,
    memory,
    python,
    seconds,
    server,
    timed,
)
from benchmarks.inputs import INDEX, captions, made_up_library, scratch
from exempla import ExemplaError, Library
from exempla._base.progress import unwatched
from exempla.features import index_key
from exempla.features.siglip import Siglip

ABSENT = (
    "giraffe",
    "snowman",
    "piano",
    "submarine",
    "laptop",
    "penguin",
    "birthday cake",
    "tennis match",
    "helicopter",
    "cat",
)


def first_captions():
    return {name: five[0] for name, five in captions().items()}


@cache
def script():
    (listed := scratch("words") / "captions.json").write_text(json.dumps(first_captions()), "utf-8")
    return python("-m", "benchmarks.words_script", data("collections/captioned"), listed)


def rows():
    Siglip().prepare(unwatched)
    for part in (captioned, corel, interfaces, large, with_texts):
        yield from part()


def captioned():
    folder, peer = data("collections/captioned"), script().value
    exempla("index", folder, index=INDEX)
    run = exempla("index", folder, "--words", index=INDEX)
    yield faster(
        "Embedding 400 photos, the whole command",
        run.seconds,
        "PyTorch's loop",
        peer["embedding_seconds"],
        2.5,
    )
    yield memory("The same, peak memory", run, 1)
    library = Library(folder, progress=False)
    first = mean(
        library.find(text, 1).matches[0].photo.name == name
        for name, text in first_captions().items()
    )
    yield at_least(
        "Captions whose photo comes first", first, peer["first"] - 0.015, f"{peer['first']:.3f}"
    )


def corel():
    library = Library(folder := data("collections/corel"), progress=False)
    early = library.find("a bus", most_new=128).confident
    yield Row(
        "Buses found once 128 of Corel's 1,000 photos are embedded", f"{early}", "13 by chance"
    )

    def selected(words):
        try:
            summary = library.summarize(about=words)
        except ExemplaError:
            return []
        return [Path(photo.path).parent.name for group in summary.groups for photo in group.members]

    scores = {}
    for subject in sorted(path.name for path in folder.iterdir()):
        found = selected(subject)
        scores[subject] = 2 * found.count(subject) / (len(found) + 100)
    yield at_least(
        "`--about` each of Corel's ten folder names, mean F1", mean(scores.values()), 0.85
    )
    worst = sorted(scores, key=scores.get)[:2]
    yield Row("The two worst", ", ".join(f"{name} {scores[name]:.2f}" for name in worst))
    counts = [len(selected(words)) for words in ABSENT]
    yield Row(
        "Photos that ten absent things select, mean and most",
        f"{mean(counts):.1f}, {max(counts)}",
        target="a mean under 5",
        met=mean(counts) < 5,
    )


def new_queries(ask):
    """The median time, after a first query that loads the model."""
    ask("a tree")
    return median(
        timed(lambda at=at: ask(at), repeats=1).seconds
        for at in list(first_captions().values())[:40:2]
    )


def interfaces():
    folder = data("collections/corel")
    exempla("find", "a horse", folder, index=INDEX)
    run = exempla("find", "a red bus", folder, index=INDEX)
    yield Row(
        "`exempla find`, 1,000 embedded photos", f"{seconds(run.seconds)}, {run.gigabytes:.2f} GB"
    )
    with server(folder, index=INDEX) as client:
        waited = new_queries(lambda words: answer(client, "find", params={"words": words}))
    yield faster(
        "A new query over HTTP", waited, "PyTorch's text alone", script().value["text_seconds"]
    )


def large():
    """Each made-up photo gets a real photo's vector with some noise, so that words match."""
    library, rng = Library(made_up_library(100_000), progress=False), np.random.default_rng(0)
    real = Library(data("collections/captioned"), progress=False).extract(Siglip())
    with library.index.opened() as store, store.saving() as save:
        for photo in library.photos:
            vector = real[rng.integers(len(real))] + 0.01 * rng.standard_normal(real.shape[1])
            value = (vector / np.linalg.norm(vector)).astype("<f2").tobytes()
            save([], [(index_key(Siglip()), photo.digest, value)])
    waited = new_queries(lambda words: library.find(f"{words} today"))
    yield faster(
        "A new query in Python, 100,000 photos",
        waited,
        "PyTorch's text alone",
        script().value["text_seconds"],
        1,
    )


def with_texts():
    library = Library(data("collections/captioned"), progress=False)
    others = (" ".join(captions()[photo.name][1:]) for photo in library.photos)
    held_out = TfidfVectorizer(stop_words="english").fit_transform(others).toarray()

    def agreement(k, **texts):
        groups = library.summarize(k, **texts).groups
        members = [held_out[[photo.index for photo in group.members]] for group in groups]
        # The mean cosine of each photo with the others of its group.
        return np.mean(
            np.concatenate([(own @ own.sum(axis=0) - 1) / max(len(own) - 1, 1) for own in members])
        )

    for k in (10, 20, 40):
        ours, by_look = agreement(k, texts=first_captions()), agreement(k)
        yield Row(
            f"With `texts`, agreement with four other captions, k = {k}",
            f"{ours:.3f}",
            f"look alone {by_look:.3f}",
            target="higher",
            met=ours > by_look,
        )
