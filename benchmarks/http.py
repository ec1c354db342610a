"""A page from search results over HTTP, the server under load, and the page with many photos."""

import io
import shutil
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from playwright.sync_api import expect, sync_playwright
from scipy.spatial.distance import cdist
from sklearn.cluster import AffinityPropagation

from benchmarks.fsap import fasterpam
from benchmarks.harness import Row, answer, data, faster, seconds, server, timed
from benchmarks.inputs import INDEX, camera_photos, embeddings, made_up_library, web_photos

# The seconds until the new cards are painted. Timed in the page, as the driver itself is slow.
DRAG = """async (k) => {
    const frame = () => new Promise(requestAnimationFrame), started = performance.now();
    const slider = document.getElementById("k");
    slider.value = k;
    slider.dispatchEvent(new Event("input"));
    while (document.querySelectorAll(".card").length !== k) await frame();
    await frame();
    return (performance.now() - started) / 1000;
}"""
# The milliseconds between frames.
SCROLL = """async () => {
    const frame = () => new Promise(requestAnimationFrame), gaps = [];
    for (let last = await frame(), step = 0; step < 300; step++) {
        scrollBy(0, 120);
        const now = await frame();
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""


def percentile(call):
    return np.percentile([timed(call, repeats=1).seconds for _ in range(220)][20:], 95)


def one_fit(vectors):
    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: AffinityPropagation(random_state=0).fit(vectors)).seconds


def rows():
    vectors, rng = embeddings(1000), np.random.default_rng(0)
    wide = vectors @ np.linalg.qr(rng.normal(size=(512, 384)))[0].T.astype("f")
    np.save(body := io.BytesIO(), wide)
    with server(data("collections/corel"), index=INDEX) as client:
        answer(client, "scenes")
        ids = [photo["id"] for photo in answer(client, "photos")]

        def by_ids():
            answer(client, "summarize/ids", "POST", json={"ids": rng.permutation(ids).tolist()})

        def by_array():
            answer(client, "summarize/npy", "POST", content=body.getvalue())

        def thumbnail():
            client.get(f"photos/{ids[0]}/thumbnail").raise_for_status()

        yield faster(
            "1,000 indexed ids to 20, 95th percentile",
            percentile(by_ids),
            "scikit-learn",
            one_fit(vectors),
            10,
        )
        yield faster(
            "1,000 posted vectors of 512, as .npy",
            percentile(by_array),
            "scikit-learn",
            one_fit(wide),
            5,
        )
        picks = answer(client, "summarize/npy", "POST", content=body.getvalue())["groups"]
        sums = [
            cdist(wide, wide[chosen]).min(axis=1).sum()
            for chosen in ([pick["rank"] for pick in picks], fasterpam(wide, 20))
        ]
        yield Row("The same, sum of distances against FasterPAM's", f"{sums[0] / sums[1] - 1:+.1%}")
        yield Row("A thumbnail", seconds(percentile(thumbnail)))
        yield under_load(client.process, [by_ids, by_array, thumbnail])
    yield from first_look()
    yield from large_page()


def under_load(process, requests):
    end, sizes = time.monotonic() + 60, []

    def ask_until_the_end():
        count = 0
        while time.monotonic() < end:
            requests[count % len(requests)]()  # A failure ends the benchmark.
            count += 1
        return count

    with ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(ask_until_the_end) for _ in range(16)]
        while time.monotonic() < end:
            time.sleep(1)
            sizes.append(process.memory_info().rss / 1e9)
    early, late = np.median(sizes[10:20]), np.median(sizes[-10:])
    return Row(
        "16 clients for a minute, with all three",
        f"{sum(client.result() for client in clients):,} answers, no failure",
        "",
        f"{early:.2f} GB early, {late:.2f} GB late",
        "level within 10%",
        late <= 1.1 * early,
    )


def first_look():
    for name, folder in {
        "5,000 web-size": web_photos(5000),
        "8-megapixel": camera_photos(150),
    }.items():
        started = time.perf_counter()
        with server(folder) as client:
            answer(client, "overview?early=true")
            waited = time.perf_counter() - started
        work = f"From start to a first overview, empty index, {name} photos"
        yield Row(work, seconds(waited), target="5 s", met=waited < 5)


def large_page():
    with server(made_up_library(100_000), index=INDEX) as client, sync_playwright() as driver:
        first = timed(lambda: answer(client, "overview"), repeats=1)
        yield Row("100,000 indexed photos: from start to the overview", seconds(first.seconds))
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page()
        page.set_default_timeout(120_000)
        page.goto(client.link)
        cards = page.locator(".card")
        cards.nth(19).wait_for()

        def let_go():
            with page.expect_response(lambda response: "draft=false" in response.url):
                page.get_by_role("slider", name="Exemplars").dispatch_event("change")
            expect(page.locator("#view")).to_have_attribute("aria-busy", "false")

        def open_group():
            cards.first.click()
            page.wait_for_function("() => !document.getElementById('back').hidden")

        busy = page.evaluate(DRAG, 40)
        yield Row("The same: dragging the slider, while scenes are being found", seconds(busy))
        answer(client, "scenes")
        moves = [page.evaluate(DRAG, k) for k in (5, 100, 30, 60, 10)]
        final, opening = (timed(step, repeats=1).seconds for step in (let_go, open_group))
        yield Row(
            "The same: dragging it afterwards, worst of five",
            seconds(max(moves)),
            target="200 ms",
            met=max(moves) < 0.2,
        )
        yield Row("The same: from letting it go to the exemplars of all photos", seconds(final))
        yield Row("The same: opening a group", seconds(opening))
        page.get_by_role("link", name="Scenes").click()
        expect(page.locator("#heading")).to_contain_text("scenes")
        gaps = np.percentile(page.evaluate(SCROLL), [50, 95]) / 1000
        yield Row(
            "The same: between frames of a fast scroll, median and 95th",
            ", ".join(map(seconds, gaps)),
        )
