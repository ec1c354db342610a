"""The HTTP API, in this process."""

import hashlib
import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from pictures import encoded, gap, picture, raw_file, view
from PIL import Image
from processes import HOME, served
from scipy.spatial.distance import cdist

from exempla.web import limits


@pytest.fixture
def bare():
    with served(features=None) as client:
        yield client


@pytest.fixture
def client(album):
    with served(album) as client:
        yield client


def id_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def results(topics=10, count=300):
    """Ranked vectors. An item's topic is its rank // 30."""
    rng = np.random.default_rng(0)
    centres = np.repeat(10 * rng.normal(size=(topics, 16)), count // topics, axis=0)
    return (centres + rng.normal(size=centres.shape)).astype("f")


def ranks(response):
    assert response.status_code == 200, response.text
    return [group["rank"] for group in response.json()["groups"]]


def test_vectors_give_one_pick_a_topic_in_rank_order(bare):
    as_json = bare.post("/api/summarize/vectors", json={"vectors": results().tolist(), "k": 10})
    assert [rank // 30 for rank in ranks(as_json)] == list(range(10))
    assert [sorted(group["members"]) for group in as_json.json()["groups"]] == np.arange(
        300
    ).reshape(10, 30).tolist()
    for array in (results(), results().astype(">f8"), np.asfortranarray(results())):
        assert bare.post("/api/summarize/npy?k=10", content=npy(array)).json() == as_json.json()


def test_relevance_favours_the_higher_ranked(bare):
    body = npy(np.random.default_rng(0).normal(size=(1000, 32)))
    pages = [
        ranks(bare.post(f"/api/summarize/npy?relevance={weight}", content=body))
        for weight in (0, 0.3, 0.6, 0.9, 1)
    ]
    assert (np.diff(np.mean(pages, axis=1)) < 0).all()
    assert pages[-1] == list(range(20))


@pytest.mark.parametrize("relevance", [0, 0.5, 1])
def test_pages_repeat_nothing_and_end(bare, relevance):
    vectors, shown = np.concatenate([results(count=50)] * 2), []
    for size in (20, 20, 10, 0):
        choices = {"relevance": relevance, "already_shown": shown}
        page = ranks(bare.post("/api/summarize/npy", params=choices, content=npy(vectors)))
        assert (len(page), page) == (size, sorted(page))
        shown += page
    assert sorted(shown) == list(range(50))


def test_ids_of_an_index_need_no_source(run, album):
    run.json("index", album)
    paths = sorted(album.iterdir())
    ids = list(map(id_of, paths))
    with served() as client:
        first = client.post("/api/summarize/ids", json={"ids": ids, "k": 2})
        shown = [group["exemplar"] for group in first.json()["groups"]]
        second = client.post(
            "/api/summarize/ids", json={"ids": ids, "k": 1, "already_shown": shown}
        )
        assert client.get(f"/api/photos/{ids[0]}/thumbnail").status_code == 200
        assert client.post("/api/summarize/ids", json={"ids": ["0" * 64]}).status_code == 404
    tints = {paths[rank].name.split("-")[0] for rank in ranks(first) + ranks(second)}
    assert tints == {"red", "green", "blue"}


def test_served_ids_and_uploads_agree(client, album):
    paths = sorted(album.iterdir())
    by_id = client.post("/api/summarize/ids", json={"ids": list(map(id_of, paths)), "k": 3})
    files = [("images", (path.name, path.read_bytes())) for path in paths]
    uploaded = client.post(
        "/api/summarize/images?k=3", files=[*files, ("images", ("bad.jpg", b"junk"))]
    )
    assert ranks(uploaded) == ranks(by_id)
    assert [len(group["members"]) for group in uploaded.json()["groups"]] == [4, 6, 8]
    assert [entry["name"] for entry in uploaded.json()["skipped"]] == ["bad.jpg"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"junk",
        npy(results())[:-3],
        npy(results()).replace(b"(300, 16)", b"(9**9, 9)"),
        npy(np.array([[1.0], [np.nan]])),
        npy(np.array([[1e300], [0]])),
        npy(np.array([[3e38], [-3e38]], "f")),
        npy(np.zeros(5)),
        npy(np.zeros((0, 5))),
        npy(np.zeros((limits.MOST_ITEMS + 1, 1))),
        npy(np.array([["a"]])),
        npy(np.array([[{}]])),
    ],
    ids=range(12),
)
def test_a_bad_array_is_a_422_with_its_cause(bare, body):
    response = bare.post("/api/summarize/npy", content=body)
    assert (response.status_code, bool(response.json()["detail"])) == (422, True)


def test_a_body_over_the_limit_is_refused(bare):
    chunks = (bytes(1 << 20) for _ in range(65))
    for body in (bytes(limits.MOST_BYTES + 1), chunks):
        assert bare.post("/api/summarize/npy", content=body).status_code == 413
    assert bare.post("/api/summarize/images", files=[("images", b"x")] * 1001).status_code == 422


def test_a_long_job_blocks_no_thumbnail_and_a_long_queue_is_refused(client, album, monkeypatch):
    release, started = threading.Event(), threading.Event()
    monkeypatch.setattr(
        "exempla.web.searching.matches_of", lambda *_: (started.set(), release.wait(60), ())[2]
    )
    monkeypatch.setattr(limits, "MOST_WAITING", 1)
    photo = f"/api/photos/{id_of(album / 'red-00.jpg')}"
    with ThreadPoolExecutor() as pool:
        long = pool.submit(client.get, f"{photo}/matches")
        started.wait(60)
        statuses = [
            client.get(f"{photo}/{kind}").status_code for kind in ("thumbnail", "large", "matches")
        ]
        assert not long.done()
        release.set()
    assert (statuses, long.result().status_code) == ([200, 200, 429], 200)


def test_pictures_are_cached_and_go_by_id_alone(client, album):
    address = f"/api/photos/{id_of(album / 'red-00.jpg')}/thumbnail"
    first = client.get(address)
    assert "immutable" in first.headers["cache-control"]
    assert client.get(address, headers={"If-None-Match": first.headers["etag"]}).status_code == 304
    for name in ("0" * 64, "red-00.jpg", str(album / "red-00.jpg").replace("/", "%2F")):
        assert client.get(f"/api/photos/{name}/large").status_code in {404, 422}


def test_heic_and_raw_display_and_a_changed_file_does_not(tmp_path):
    pillow_heif.from_pillow(picture(1)).save(tmp_path / "a.heic", quality=90)
    (tmp_path / "b.dng").write_bytes(raw_file(picture(2)))
    with served(tmp_path) as client:
        for seed, name in enumerate(["a.heic", "b.dng"], 1):
            address = f"/api/photos/{id_of(tmp_path / name)}/large"
            shown = Image.open(io.BytesIO(client.get(address).content))
            assert shown.format == "JPEG"
            assert gap(shown, picture(seed)) < gap(shown, picture(3 - seed)) / 2
        (tmp_path / "b.dng").write_bytes(encoded(picture(3)))
        assert "has changed" in client.get(address).json()["detail"]


def test_scenes_search_and_the_picks(trip):
    with served(trip, features=None) as client:
        scenes = client.get("/api/scenes").json()["scenes"]
        assert [(scene["size"], scene["photos"][0]["name"]) for scene in scenes[:3]] == [
            (4, "coffee-0.jpg"),
            (3, "rocket-0.jpg"),
            (2, "chelsea-0.jpg"),
        ]
        found = client.post("/api/search", files={"image": encoded(view("rocket", 9))}).json()
        sure = {match["name"] for match in found["matches"] if match["confident"]}
        assert sure == {f"rocket-{take}.jpg" for take in range(3)}
        archive = zipfile.ZipFile(io.BytesIO(client.get("/api/picks.zip?of=scenes").content))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        path.name: path.read_bytes() for path in trip.rglob("*-0.jpg")
    }


def test_a_failure_to_load_is_told(tmp_path):
    with served(tmp_path) as client:
        assert client.get("/api/health").json()["error"] == "Found no photos."
        assert client.get("/api/overview").status_code == 409


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "photos.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "http://photos.example"},
        {"Origin": "http://127.0.0.1:8000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_can_neither_read_nor_decide(client, album, headers):
    photo = id_of(album / "red-00.jpg")
    decision = {"action": "reject", "id": photo}
    assert client.get(f"/api/photos/{photo}/thumbnail", headers=headers).status_code == 403
    assert client.post("/api/decisions", json=decision, headers=headers).status_code == 403
    assert client.post("/api/decisions/undo").json() == {"undone": None}
    assert client.post("/api/decisions", json=decision, headers={"Origin": HOME}).status_code == 200


def test_a_token_is_needed_for_everything():
    with served(token="right-token") as client:
        for headers in ({}, {"Authorization": "Bearer wrong-token"}):
            for path in ("/", "/docs", "/api/health", "/?token=wrong-token"):
                assert client.get(path, headers=headers).status_code == 401
        assert client.get("/api/health", headers={"Authorization": "Bearer right-token"}).is_success
        assert client.get("/?token=right-token").url == f"{HOME}/"
        assert client.get("/api/health").is_success


def test_binding_beyond_loopback_needs_a_token(run, monkeypatch):
    monkeypatch.setattr("exempla.web.server._listener", lambda *_: pytest.fail("it listened"))
    result = run("serve", "--host", "0.0.0.0")
    assert (result.exit_code, "needs a token" in result.stderr) == (2, True)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e15])
def test_wide_vectors_give_a_page_near_the_best(bare, scale):
    vectors = (scale * np.random.default_rng(0).normal(size=(16, 400)).T @ results(count=600).T).T
    vectors += scale * np.random.default_rng(1).normal(size=vectors.shape)
    page = ranks(bare.post("/api/summarize/npy?k=10", content=npy(vectors)))
    topics = vectors.reshape(10, 60, -1)
    assert page == [60 * at + cdist(own, own).sum(axis=1).argmin() for at, own in enumerate(topics)]
