"""Which face finder an agent uses."""

import logging
from functools import cache

from tectum.agents.birth import cache_folder
from tectum.agents.saving import AgentFile
from tectum.cognition.retina.faces.finder import FaceFinder
from tectum.cognition.retina.faces.innate.finder import InnateFaceFinder
from tectum.cognition.retina.faces.yunet import YuNet
from tectum.errors import TectumError
from tectum.files.models import YUNET, read_model


def face_finder(file: AgentFile) -> FaceFinder:
    choice = file.config.retina.faces
    model = yunet_model() if choice == "yunet" or (choice == "auto" and file.rig.real) else None
    innate = InnateFaceFinder(file.face_detector)
    return YuNet(model, innate) if model else innate


@cache
def yunet_model() -> bytes | None:
    """A process tries once, so that all its agents see alike."""
    try:
        return read_model(YUNET, cache_folder())
    except TectumError as error:
        logging.getLogger(__name__).warning(f"Using the innate face finder, not YuNet: {error}.")
        return None
