"""Pretrained models, which are fetched once and checked against their hashes."""

import hashlib
import os
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from tectum.errors import TectumError

_PATIENCE_S = 2.5


class PretrainedModel(NamedTuple):
    repository: str  # on Hugging Face
    revision: str
    file: str
    sha256: str


YUNET = PretrainedModel(
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)


def read_model(model: PretrainedModel, cache: Path) -> bytes:
    """From the folder `TECTUM_MODELS` if that is set, and otherwise from the cache, or into it."""
    folder = os.environ.get("TECTUM_MODELS")
    path = Path(folder or cache, model.file).expanduser()
    if not (folder or _is_intact(path, model)):
        _fetch(model, path)
    if not _is_intact(path, model):
        raise TectumError(f"{path} is {'not the published model' if path.is_file() else 'missing'}")
    return path.read_bytes()


def _is_intact(path: Path, model: PretrainedModel) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == model.sha256
    except OSError:
        return False


def _fetch(model: PretrainedModel, path: Path) -> None:
    """In a thread, since a name lookup takes no time limit. A slow download goes on, for the next run."""
    hub, failure = os.environ.get("HF_ENDPOINT") or "https://huggingface.co", Future[str]()
    url = f"{hub.rstrip('/')}/{model.repository}/resolve/{model.revision}/{model.file}"

    def download() -> None:
        import pooch  # late: it is slow to import

        pooch.get_logger().setLevel("ERROR")
        try:
            pooch.retrieve(url, f"sha256:{model.sha256}", path.name, path.parent)
            failure.set_result("")
        except (OSError, ValueError) as error:
            failure.set_result("what came is not the model" if "hash" in str(error) else type(error).__name__)

    Thread(target=download, name="download", daemon=True).start()
    try:
        cause = failure.result(_PATIENCE_S)
    except TimeoutError:
        cause = "no answer in time"
    if cause:
        raise TectumError(f"{model.file} could not be fetched ({cause}), and TECTUM_MODELS names no folder")
