"""Check that the dependencies come as wheels on each system that the README names."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SYSTEMS = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
)

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
requirements = [*project["dependencies"], *project["optional-dependencies"]["demo"]]


def resolve(system):
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "-q", "--only-binary", ":all:"]
    subprocess.run(
        [*command, "--python-platform", system, "--python", sys.executable],
        input="\n".join(requirements).encode(),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "15.0"},
        stdout=subprocess.DEVNULL,
        check=True,
    )


with ThreadPoolExecutor() as pool:
    list(pool.map(resolve, SYSTEMS))
print(f"The dependencies resolve to wheels on {len(SYSTEMS)} systems.")
