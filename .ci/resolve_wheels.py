"""Check that the dependencies come as wheels on each system and Python that the README names."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The oldest and the newest. A library that has wheels for both has them for those between.
PYTHONS = {
    "x86_64-manylinux_2_28": ("3.11", "3.14"),
    "aarch64-manylinux_2_28": ("3.11", "3.14"),
    "aarch64-apple-darwin": ("3.11", "3.14"),
    "x86_64-apple-darwin": ("3.11", "3.13"),
    "x86_64-pc-windows-msvc": ("3.11", "3.14"),
}

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
requirements = [*project["dependencies"], *project["optional-dependencies"]["demo"]]


def resolve(system, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "-q", "--only-binary", ":all:"]
    subprocess.run(
        [*command, "--python-platform", system, "--python-version", python],
        input="\n".join(requirements).encode(),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
        stdout=subprocess.DEVNULL,
        check=True,
    )


with ThreadPoolExecutor(3) as pool:
    for job in [pool.submit(resolve, system, at) for system in PYTHONS for at in PYTHONS[system]]:
        job.result()
print(f"The dependencies resolve to wheels on {len(PYTHONS)} systems.")
