"""Use an installed Exempla as a user would. Run it with that environment's Python."""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

from PIL import Image

assert Path(str(files("exempla"))).is_relative_to(sys.prefix), "it is not an installed copy"
assert (files("exempla") / "py.typed").is_file()
command = str(Path(sys.executable).with_name("exempla"))

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ |= {"EXEMPLA_CACHE_DIR": "cache", "EXEMPLA_DATA_DIR": "data"}
    os.mkdir("photos")
    for left in range(6):
        Image.effect_mandelbrot((320, 240), (left / 4 - 2, -1, 1, 1), 50).save(f"photos/{left}.jpg")
    for task in ("summarize", "scenes"):
        printed = subprocess.check_output([command, task, "photos", "--json", "--out", task])
        assert sum(len(group["members"]) for group in json.loads(printed)["groups"]) == 6
        assert "<img" in Path(task, "index.html").read_text("utf-8")

    arguments = command, "serve", "photos", "--no-browser", "--port", "0"
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(word for word in server.stdout.readline().split() if "://" in word)
            address, urlopen = link.partition("?")[0], build_opener(HTTPCookieProcessor).open
            assert b"Download picks" in urlopen(link).read()
            while json.load(urlopen(f"{address}api/health"))["state"] not in {"ready", "failed"}:
                time.sleep(0.2)
            assert json.load(urlopen(f"{address}api/overview"))["size"] == 6
        finally:
            server.kill()
    os.chdir(sys.prefix)
print("summarize, scenes and serve work.")
