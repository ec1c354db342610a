"""Each feature through Python, the command and HTTP, cold and warm, small and large."""

import time

from benchmarks.harness import (
    Figures,
    Timed,
    answer,
    exempla,
    python,
    seconds,
    server,
    timed,
    usual_script,
)
from benchmarks.inputs import camera_photos, scratch, web_photos

IN_PYTHON = """import json, sys, time
times = [time.perf_counter()]
import exempla
for _ in range(2):
    getattr(exempla, sys.argv[1].replace("scenes", "group_scenes"))(*sys.argv[2:], progress=False)
    times.append(time.perf_counter())
print(json.dumps({"cold": times[1] - times[0], "warm": times[2] - times[1]}))
"""


def through_python(feature, *arguments):
    run = python("-c", IN_PYTHON, feature, *arguments)
    return Timed(run.value["cold"], None, run.gigabytes), run.value["warm"]


def through_command(feature, *arguments):
    index = scratch(f"command-{feature}-{arguments[-1].name}")
    cold, warm = (exempla(feature, *arguments, index=index) for _ in range(2))
    return cold, warm.seconds


def through_http(feature, *arguments):
    """The warm request has another k or strictness, so that no stored answer serves it."""

    def ask(again):
        if feature == "search":
            return answer(
                client, "search?top=10", "POST", files={"image": arguments[0].read_bytes()}
            )
        return answer(
            client,
            f"overview?k={20 + again}"
            if feature == "summarize"
            else f"scenes?strictness={0.5 + again / 10}",
        )

    began = time.perf_counter()
    with server(arguments[-1]) as client:
        ask(again=0)
        cold = time.perf_counter() - began
        answer(client, "scenes")  # The background work ends.
        warm = timed(lambda: ask(again=1), repeats=1)
    return Timed(cold, None, client.process.gigabytes), warm.seconds


def rows():
    (query,) = camera_photos(1).iterdir()
    exempla("scenes", web_photos(100))
    for count in (5, 500):
        folder = web_photos(count)
        peer = usual_script(folder)
        for feature in ("summarize", "scenes", "search"):
            arguments = (query, folder) if feature == "search" else (folder,)
            for name, through in (
                ("Python", through_python),
                ("command", through_command),
                ("HTTP", through_http),
            ):
                cold, warm = through(feature, *arguments)
                yield Figures(
                    {
                        "Work": f"`{feature}`, {count:,} photos, {name}",
                        "Cold": seconds(cold.seconds),
                        "Warm": seconds(warm),
                        "Peak": f"{cold.gigabytes:.2f} GB",
                        "Script": f"{seconds(peer.seconds)}, {peer.gigabytes:.2f} GB",
                        "Cold, faster by": f"{peer.seconds / cold.seconds:.1f}×",
                    }
                )
