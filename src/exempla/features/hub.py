"""Download a public model's file from Hugging Face, and tell the hub no more than that takes."""

import hashlib
from functools import partial
from pathlib import Path

from exempla._base.errors import ExemplaError


def checked_file(repository: str, name: str, revision: str, sha256: str, advice: str = "") -> Path:
    """One that is damaged in the hub's cache is fetched again. `advice` ends any error."""
    for again in (False, True):
        try:
            with (path := hub_file(repository, name, revision, again=again)).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
                    return path
        except Exception as error:  # From the hub, its HTTP client or the disk.
            cause = " ".join(str(error.__cause__ or error).split()).rstrip(".")
            message = f"Cannot download {repository} from Hugging Face: {cause}. {advice}"
            raise ExemplaError(message.strip()) from error
    raise ExemplaError(f"The download of {repository} arrived damaged. {advice}".strip())


def hub_file(repository: str, name: str, revision: str, *, again: bool = False) -> Path:
    """From the hub's cache, if it is there and is not wanted `again`."""
    from huggingface_hub import constants, get_token, hf_hub_download

    download = partial(hf_hub_download, repository, name, revision=revision, force_download=again)
    # It would report the user's other programs. Its variable is read only once, at import.
    before, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        return Path(download(token=False))  # A stale token fails even for a public model.
    except Exception as error:  # From the hub, its HTTP client or the disk.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status not in {401, 403} or not get_token():
            raise
        return Path(download())  # A company's mirror may want the token.
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = before
