"""Summaries that also go by titles or captions."""

from pathlib import Path

import numpy as np
import pytest
from pictures import encoded, picture, view
from processes import served

import exempla
from exempla.matching.texts import text_vectors

TITLES = ["Oak table", "garden chair", "oak TABLES, a table", "Garden chair"] * 2
BY_TITLE = [[0, 2, 4, 6], [1, 3, 5, 7]]


def parts(summary):
    return sorted(sorted(photo.index for photo in group.members) for group in summary.groups)


@pytest.fixture
def paths(tmp_path):
    paths = [tmp_path / f"{number}.jpg" for number in range(8)]
    for number, path in enumerate(paths):
        picture(number, "red").save(path)
    return paths


def test_texts_part_what_looks_alike_by_their_weight():
    vectors = np.repeat([[0.0], [1.0]], 4, axis=0) + np.arange(8)[:, None] / 100
    images = list(map(picture, range(8)))

    def found(weight):
        return parts(
            exempla.summarize(images, 2, embeddings=vectors, texts=TITLES, text_weight=weight)
        )

    assert found(0) == found(0.1) == [[0, 1, 2, 3], [4, 5, 6, 7]]
    assert found(0.9) == BY_TITLE


def test_takes_of_one_burst_part_if_they_are_named_differently(dinov2):
    images = [view("coffee", take) for take in range(4)] + [view("rocket", 0)]
    texts = ["espresso", "mocha", "espresso", "mocha", "launch"]
    assert parts(exempla.summarize(images, 3, texts=texts)) == [[0, 2], [1, 3], [4]]


def test_a_list_follows_the_order_in_which_paths_were_given(paths):
    order = [3, 0, 1, 6, 7, 5, 2, 4]
    given = {"texts": [TITLES[at] for at in order], "text_weight": 0.9, "features": "color"}
    groups = exempla.summarize([paths[at] for at in order], 2, **given).groups
    assert sorted(sorted(int(at.name[0]) for at in group.members) for group in groups) == BY_TITLE


@pytest.mark.parametrize(
    ("mark", "before", "end"),
    [(",", "", "\n"), (";", "\ufeffTitles\r\n\r\n", "\r\n"), ("\t", "", "\n")],
)
def test_a_table_as_spreadsheets_save_it(run, paths, mark, before, end):
    rows = [
        "Text" + mark + " path",
        *(f'"{at}"{mark}{path.name}' for at, path in zip(TITLES, paths, strict=True)),
    ]
    Path("titles.csv").write_text(before + end.join(rows) + 2 * end, "utf-8", newline="")
    found = run.json(
        "summarize", paths[0].parent, "-k", 2, "--texts", "titles.csv", "--text-weight", 0.9
    )
    members = (sorted(int(Path(at).stem) for at in group["members"]) for group in found["groups"])
    assert sorted(members) == BY_TITLE


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["one"], "8 photos and 1 text"),
        ({"other.jpg": "a"}, "other.jpg"),
        ("none.csv", "Cannot read none.csv"),
    ],
)
def test_texts_that_do_not_fit_are_refused(paths, texts, message):
    with pytest.raises(ValueError, match=message):
        exempla.summarize(paths, texts=texts, features="color")


def test_accents_match_however_they_are_spelled(paths):
    paths[0].rename(paths[0].with_name("e\u0301.jpg"))
    labels = {"\u00e9.jpg": "caf\u00e9", "1.jpg": "cafe\u0301"}
    (found,) = exempla.Library(paths[0].parent, features="color").audit(labels).classes
    assert (found.label, found.size) == ("caf\u00e9", 2)


def test_items_with_no_text_are_near_to_none():
    vectors = text_vectors(["", "", "the", "the", "red car", "red car"])
    cosines = (vectors @ vectors.T)[np.triu_indices(6, 1)]
    assert np.sort(cosines)[-3:].round(3).tolist()[1:] == [1, 1]
    assert np.sort(cosines)[-3] < 0.7


def test_every_http_summary_takes_texts(paths):
    asked = {"k": 2, "texts": TITLES, "text_weight": 0.9}
    with served(paths[0].parent) as client:
        ids = [
            at["id"] for at in sorted(client.get("/api/photos").json(), key=lambda at: at["name"])
        ]
        files = [("images", encoded(picture(number, "red"))) for number in range(8)]
        answers = [
            client.post("/api/summarize/vectors", json=asked | {"vectors": [[1, 2]] * 8}),
            client.post("/api/summarize/ids", json=asked | {"ids": ids}),
            client.post("/api/summarize/images", params=asked, files=files),
        ]
        for answer in answers:
            members = (group["members"] for group in answer.json()["groups"])
            ranks = (sorted(ids.index(at) if at in ids else at for at in own) for own in members)
            assert sorted(ranks) == BY_TITLE
        wrong = client.post("/api/summarize/vectors", json=asked | {"vectors": [[1]]})
        assert (wrong.status_code, "8 texts" in wrong.text) == (422, True)
