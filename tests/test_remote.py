import os
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from pictures import encoded, picture, tags

import exempla
from exempla.photos import remote


def names_by_group(document):
    return [
        [Path(remote.inner_path(path)).name for path in group["members"]]
        for group in document["groups"]
    ]


def zipped(folder, path, **extra):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, f"set/{file.name}")
        for name, content in extra.items():
            archive.writestr(name, content)
    return path


def test_an_archive_gives_the_groups_of_its_folder(run, album, tmp_path):
    junk = {"__MACOSX/set/._red-00.jpg": b"fork", "set/labels.txt": b"red", "set/bad.jpg": b"junk"}
    archive = zipped(album, tmp_path / "data set [1].zip", **junk)
    packed = run.json("summarize", archive, "-k", 3)
    assert names_by_group(packed) == names_by_group(run.json("summarize", album, "-k", 3))
    assert [entry["path"] for entry in packed["skipped"]] == [f"zip://set/bad.jpg::{archive}"]
    member = packed["groups"][0]["exemplar"]
    assert run.json("summarize", member)["groups"][0]["members"] == [member]
    assert run.json("summarize", f"zip://set/blue*::{archive}")["stats"]["photos"] == 4


def test_a_replaced_archive_costs_only_what_changed(run, album, tmp_path):
    archive = zipped(album, tmp_path / "set.zip")
    assert run.json("index", archive)["stats"]["decoded"] == 18
    picture(99).save(album / "red-00.jpg")
    assert run.json("index", zipped(album, archive))["stats"]["decoded"] == 1


def test_a_member_cannot_be_exported_outside_the_folder(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "set.zip", "w") as file:
        file.writestr("a/b\\..\\..\\out.jpg", content := encoded(picture(0)))
    (done,) = exempla.summarize(archive, features="color").export(tmp_path / "picks")
    assert Path(done.target).parent == tmp_path / "picks"
    assert "\\" not in Path(done.target).name
    assert Path(done.target).read_bytes() == content


def test_a_damaged_archive_is_named_with_its_cause(run):
    Path("set.zip").write_bytes(b"junk")
    result = run("summarize", "set.zip", "--features", "color")
    assert result.exit_code == 1
    assert "set.zip: file is not a zip file" in result.stderr


@pytest.mark.parametrize("start", ["./", "/", "./set//"])
def test_members_are_found_however_their_paths_start(run, start):
    with zipfile.ZipFile("set.zip", "w") as file:
        file.writestr(f"{start}a.jpg", encoded(picture(0)))
    (member,) = run.json("summarize", "set.zip")["picks"]
    assert run.json("summarize", member)["picks"] == [member]


@pytest.mark.parametrize(("at", "value", "cause"), [(8, 1, "encrypted"), (10, 9, "Deflate64")])
def test_what_cannot_be_unpacked_is_named_at_once(run, monkeypatch, at, value, cause):
    with zipfile.ZipFile("set.zip", "w") as file:
        file.writestr("a.jpg", encoded(picture(0)))
    content = bytearray(Path("set.zip").read_bytes())
    content[content.rindex(b"PK\1\2") + at] = value
    Path("set.zip").write_bytes(content)
    monkeypatch.setattr(remote, "_PAUSES", (600,))
    assert cause in run("summarize", "set.zip", "--features", "color").stderr


def test_a_tar_gives_the_groups_of_its_folder(run, album):
    archive = shutil.make_archive("set", "tar", album)
    packed = run.json("summarize", f"tar://::{archive}", "-k", 3)
    assert names_by_group(packed) == names_by_group(run.json("summarize", album, "-k", 3))
    assert run.json("summarize", archive, "-k", 3)["groups"] == packed["groups"]


def test_a_file_url_is_decoded(run, album):
    folder = album.rename(album.with_name("My Photos #1"))
    assert run.json("index", folder.as_uri())["stats"]["photos"] == 18


def test_the_http_url_of_one_photo(run, album, monkeypatch):
    pytest.importorskip("aiohttp")
    monkeypatch.setattr(remote, "_PAUSES", (600,))
    handler = partial(SimpleHTTPRequestHandler, directory=album)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        top = f"http://127.0.0.1:{server.server_port}"
        document = run.json("summarize", f"{top}/red-00.jpg", f"{top}/absent.jpg")
        assert run.json("index", f"{top}/")["stats"]["photos"] == 18
        server.shutdown()
    assert document["picks"] == [f"{top}/red-00.jpg"]
    assert document["skipped"][0]["reason"] == "no such file or directory"


def test_a_bucket_gives_the_groups_of_a_folder_and_is_downloaded_once(run, album, bucket):
    bucket.upload(album)
    first = run.json("summarize", bucket.url, "-k", 3)
    assert names_by_group(first) == names_by_group(run.json("summarize", album, "-k", 3))
    assert len(bucket.downloads()) == 18
    bucket.put("red-00.jpg", encoded(picture(99)))
    assert run.json("summarize", bucket.url, "-k", 3, "--out", "out")["stats"]["decoded"] == 1
    assert len(bucket.downloads()) == 19


def test_a_listing_goes_on_past_one_page(run, bucket):
    for number in range(1001):
        bucket.put(f"{number:04}.txt", b"")
    bucket.put("last #1 %20 é?.jpg", encoded(picture(0)))
    assert run.json("summarize", bucket.url)["picks"] == [f"{bucket.url}/last #1 %20 é?.jpg"]


def test_an_archive_in_a_bucket(run, album, bucket, tmp_path):
    bucket.put("set.zip", zipped(album, tmp_path / "set.zip").read_bytes())
    document = run.json("summarize", f"{bucket.url}/set.zip", "-k", 3, "--export", "picks")
    assert [len(group["members"]) for group in document["groups"]] == [8, 6, 4]
    assert all(
        pick.read_bytes() == (album / pick.name).read_bytes()
        for pick in Path("picks").glob("*.jpg")
    )
    assert len(list(Path("picks").glob("*.jpg"))) == 3


def test_dates_select_among_objects(run, bucket):
    for year in (2019, 2020, 2021):
        bucket.put(f"{year}.jpg", encoded(picture(year), exif=tags(f"{year}:05:01 12:00:00")))
    document = run.json("summarize", bucket.url, "--since", 2020, "--until", 2020)
    assert (document["picks"], document["stats"]["decoded"]) == ([f"{bucket.url}/2020.jpg"], 1)


def test_passing_errors_are_retried(run, album, bucket, monkeypatch):
    import s3fs

    bucket.upload(album)
    request, failed = s3fs.S3FileSystem._call_s3, set()

    async def failing_once(system, method, *arguments, **options):
        if method == "get_object" and options["Key"] not in failed:
            failed.add(options["Key"])
            raise OSError("a fault that the client does not retry itself")
        return await request(system, method, *arguments, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "_call_s3", failing_once)
    monkeypatch.setattr(remote, "_PAUSES", (0,))
    document = run.json("index", bucket.url)
    assert (len(failed), document["stats"]["photos"], document["skipped"]) == (18, 18, [])


def test_credentials_reach_no_file_and_no_message(run, album, bucket, cache):
    bucket.upload(album)
    secret = os.environ["AWS_SECRET_ACCESS_KEY"]
    done = run(
        "summarize", bucket.url, f"{bucket.url}/absent", "--features", "color", "--out", "out"
    )
    assert f"Skipped {bucket.url}/absent: no such file" in done.stderr
    refused = run(
        "summarize", bucket.url.replace("://", f"://dummy:{secret}@"), "--features", "color"
    )
    assert refused.exit_code == 2
    files = [
        file for folder in (cache, Path("out")) for file in folder.rglob("*") if file.is_file()
    ]
    texts = [done.output.encode(), refused.output.encode(), *map(Path.read_bytes, files)]
    assert len(files) > 18
    assert not any(secret.encode() in text for text in texts)


def test_parquet_opens_in_pandas(album):
    pandas = pytest.importorskip("pandas")
    import numpy as np

    vectors = np.random.default_rng(0).random((18, 5), np.float32)
    summary = exempla.summarize(album, 3, embeddings=vectors)
    table = pandas.read_parquet(summary.save_parquet("photos.parquet")).sort_values("path")
    assert list(table.path) == sorted(map(str, album.iterdir()))
    assert np.array_equal(np.stack(table.embedding), vectors)
    assert set(table.path[table.exemplar]) == set(map(str, summary.exemplars))
    assert list(table.groupby("group").size()) == list(map(len, summary.groups))
