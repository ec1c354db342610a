"""Write the README's picture, from the demo's photos: python docs/write_picture.py"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import exempla
from exempla.photos.samples import write_samples

with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
    write_samples(photos := Path(folder, "Samples"))
    report = exempla.group_scenes(photos).save_report(Path(folder, "report"))
    quiet = ["--disable-background-networking", "--disable-component-update"]
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(report.as_uri(), wait_until="networkidle")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.save(Path(__file__).with_name("report.jpg"), quality=85, optimize=True)
