"""Finding photos by words, with the real model."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from pictures import picture, sample, view
from processes import served, serving, until

import exempla
from exempla import Decisions, ExemplaError, Index, Library
from exempla.features import index_key
from exempla.features.siglip import Siglip, model
from exempla.features.siglip.text import text_vector
from exempla.photos.picture import picture_of

WITHOUT_MODEL = """{
    const usual = window.fetch;
    window.fetch = async (url, options) => {
        const response = await usual(url, options);
        if (!url.includes("health")) return response;
        const health = await response.json();
        return Response.json({ ...health, words: { ...health.words, download: "1.5 GB" } });
    };
}"""


@pytest.fixture(scope="module")
def embedded(tmp_path_factory, siglip):
    """Three takes of coffee, of which the first is sharp and has a copy, and four other photos."""
    folder, index = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("index")
    for take in range(3):
        view("coffee", take, blur=1.0 * bool(take)).save(folder / f"coffee-{take}.jpg", quality=92)
    shutil.copy(folder / "coffee-0.jpg", folder / "coffee-0 (1).jpg")
    for name in ("chelsea", "rocket", "astronaut", "coins"):
        view(name, 0).save(folder / f"{name}.jpg", quality=92)
    exempla.find("anything", folder, index=index, decisions=None)
    return folder, index


@pytest.fixture
def photos(embedded, cache):
    shutil.copytree(embedded[1], cache)
    return embedded[0]


def names(photos):
    return [Path(str(photo)).name for photo in photos]


def test_both_towers_match_the_transformers_reference(siglip):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    named = {"pretrained_model_name_or_path": model.REPOSITORY, "revision": model.REVISION}
    reference = transformers.AutoModel.from_pretrained(model.REPOSITORY, revision=model.REVISION)
    images, texts = [sample("chelsea"), sample("rocket")], ["A Cat", "eine Rakete " * 50]
    inputs = transformers.AutoProcessor.from_pretrained(**named)(
        images=images,
        text=[text.lower() for text in texts],
        **{"padding": "max_length", "truncation": True, "max_length": 64, "return_tensors": "pt"},
    )
    with torch.inference_mode():
        expected = reference.eval()(**inputs)
    values = (siglip.extract(picture_of(image, siglip.pixels)) for image in images)
    pictures = np.frombuffer(b"".join(values), siglip.dtype).astype(float)
    for ours, theirs in (
        (pictures, expected.image_embeds),
        (list(map(text_vector, texts)), expected.text_embeds),
    ):
        cosines = ours @ theirs.numpy().T
        assert cosines.diagonal().min() > 0.97
        assert max(cosines[0, 1], cosines[1, 0]) < 0.9


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("a cat", "chelsea"),
        ("EINE KATZE", "chelsea"),
        ("宇宙飛行士", "astronaut"),
        ("un cohete \udcff", "rocket"),
    ],
)
def test_words_in_any_language_find_their_photo(photos, words, name):
    found = exempla.find(words, photos)
    assert (names(found.picks)[0], found.stats.decoded) == (f"{name}.jpg", 0)
    assert [match.score for match in found.matches] == sorted(
        (at.score for at in found.matches), reverse=True
    )


def test_takes_and_copies_count_once_and_the_best_that_is_not_rejected_leads(photos):
    library = Library(photos)
    found = library.find("a cup of coffee")
    assert (names(found.picks), found.confident, len(found.matches)) == (["coffee-0.jpg"], 1, 5)
    assert len(found.groups[0]) == 4
    Decisions().add("reject", found.picks[0].digest)
    assert names(library.find("a cup of coffee").picks) in (["coffee-1.jpg"], ["coffee-2.jpg"])


def test_words_that_match_nothing_say_so_and_export_nothing(run, photos):
    printed = run("find", "a giraffe", photos, "--list", "--export", "out", "--export-groups")
    assert (printed.exit_code, printed.stdout, list(Path().rglob("*.jpg"))) == (0, "", [])
    assert "No confident matches for “a giraffe” among 8 photos" in printed.stderr
    refused = run("summarize", photos, "--about", "a giraffe")
    assert (refused.exit_code, "Found no match for “a giraffe”" in refused.stderr) == (1, True)
    with pytest.raises(ValueError, match="some words"):
        exempla.find(" ", "nowhere")


def test_find_and_search_have_every_output(run, photos):
    outputs = "--export", "out", "--csv", "found.csv", "--single-file", "found.html"
    found = run.json("find", "<b>a cat", photos, "--top", 3, *outputs, features=())
    assert [at["confident"] for at in found["matches"]] == [True, False, False]
    assert (found["query"], names(Path("out").glob("*.jpg"))) == ("<b>a cat", ["chelsea.jpg"])
    rows = list(csv.DictReader(Path("found.csv").read_text("utf-8-sig").splitlines()))
    assert [row["path"] for row in rows] == [at["path"] for at in found["matches"]]
    assert "&lt;b&gt;a cat" in Path("found.html").read_text("utf-8")
    listed = run("search", photos / "coffee-1.jpg", photos, "--list", "--export", "like").stdout
    assert sorted(names(listed.splitlines())) == [
        "coffee-0 (1).jpg",
        "coffee-0.jpg",
        "coffee-2.jpg",
    ]
    assert "coffee-1.jpg" not in names(Path("like").iterdir())


def test_about_works_on_the_matching_photos_alone(run, photos):
    for command in ("summarize", "scenes"):
        found = run.json(command, photos, "--about", "coffee", features=())
        members = names(path for group in found["groups"] for path in group["members"])
        assert (len(members), {name[:6] for name in members}) == (4, {"coffee"})
    chosen = {
        "keep": photos / "rocket.jpg",
        "never": [photos / "coins.jpg", photos / "coffee-0.jpg"],
    }
    for given in ({}, {"embeddings": np.eye(8)[[0, 1, 2, 2, 3, 4, 5, 6]]}):
        picks = sorted(names(exempla.summarize(photos, 2, about="coffee", **chosen, **given).picks))
        assert picks in (["coffee-1.jpg", "rocket.jpg"], ["coffee-2.jpg", "rocket.jpg"])


def test_a_summary_weighs_photos_by_relevance(monkeypatch, siglip):
    """Photos on a line, of which those on the right match best."""
    images, places = [picture(seed) for seed in range(7)], np.arange(7.0)[:, None]
    library = Library(images, embeddings=places)
    assert library.summarize(1).exemplars[0].index == 3
    monkeypatch.setattr("exempla.tasks.library.embed_for", lambda *_: None)
    monkeypatch.setattr(
        "exempla.tasks.word_index.WordIndex.log_odds",
        lambda index, _: np.where(index._collection.indices > 3, 5, 0.1),
    )
    assert library.summarize(1, about="words").exemplars[0].index == 5


def test_a_first_look_embeds_the_likeliest_and_the_rest_is_resumed(tmp_path, siglip, monkeypatch):
    for seed in range(40):
        picture(seed).save(tmp_path / f"shapes-{seed}.jpg")
    for take in range(6):
        view("chelsea", take).save(tmp_path / f"cat-{take}.jpg")
    first = Library(tmp_path).find("a cat", most_new=12)
    assert (first.waiting, first.notes) == (34, ("34 photos not searched yet.",))
    digests = [photo.digest for photo in Library(tmp_path).photos if "cat-" in photo.name]
    assert len(Index().values(index_key(siglip), digests)) == 6
    with ThreadPoolExecutor(2) as workers:
        assert Library(tmp_path, executor=workers).find("a cat", most_new=2).waiting == 32


def test_only_words_need_the_model_and_its_size_is_told_first(run, photos, tmp_path, monkeypatch):
    asked = []

    def refuse(repository, *_):
        asked.append(repository)
        raise ExemplaError("No network.")

    monkeypatch.setattr(model, "path_of", lambda part: tmp_path / "absent" / part)
    monkeypatch.setattr(model, "checked_file", refuse)
    for command in ("summarize", "scenes", "index"):
        run.json(command, photos, features=())
    assert not asked
    printed = run("find", "a cat", photos)
    assert printed.stderr.index("1.5 GB") < printed.stderr.index("No network.")
    with served(photos, features=None) as client:
        assert client.get("/api/health").json()["words"]["download"] == "1.5 GB"
        failed = until(lambda: (at := client.get("/api/find?words=cat")).status_code != 409 and at)
        assert (failed.status_code, failed.json()["detail"]) == (503, "No network.")


def test_index_makes_the_vectors_ahead_and_pruning_keeps_them(run, tmp_path, siglip):
    view("chelsea", 0).save(tmp_path / "cat.jpg")
    run.json("index", tmp_path, "--words", features=())
    run("cache", "prune")
    assert run.json("cache", "info", features=())["features"][index_key(Siglip())] == 1


def test_the_page_asks_before_the_download_and_then_searches(photos, page, expect):
    requests = []

    with serving(photos) as server:
        page.on("request", lambda request: requests.append(request.url))
        page.add_init_script(WITHOUT_MODEL)
        page.goto(server.ready().link)
        expect(page.locator(".card").first).to_be_visible()
        page.keyboard.press("/")
        page.keyboard.type("black coffee\n")  # Its letters are keys for decisions too.
        agree = page.get_by_role("button", name="Download 1.5 GB")
        expect(agree).to_be_visible()
        assert not [
            url for url in requests if "coffee" in url.partition("#")[0] or "decisions" in url
        ]
        agree.click()
        expect(page.locator("#heading")).to_have_text("4 photos about “black coffee”")
        expect(page.locator("#pick-count")).to_have_text("3")
        page.get_by_role("link", name="All matches").click()
        expect(page.locator("#heading")).to_have_text("1 scene about “black coffee”")
        page.get_by_role("searchbox").fill("a giraffe")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Show the nearest").click()
        expect(page.locator("#view [data-id]")).to_have_count(5)
        picks = server.api.get("picks", params={"about": "a cat"}).json()["photos"]
        assert [photo["name"] for photo in picks] == ["chelsea.jpg"]
