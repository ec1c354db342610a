"""Where what is built once for all photos is kept."""

import os
from pathlib import Path

import platformdirs


def model_folder() -> Path:
    return Path(
        os.environ.get("EXEMPLA_MODEL_DIR") or platformdirs.user_cache_path("exempla") / "models"
    )
