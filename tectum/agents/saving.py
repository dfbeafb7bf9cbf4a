"""The agent file. docs/formats.md describes it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import NonNegativeInt, ValidationError

from tectum import __version__
from tectum.agents.config import AgentConfig
from tectum.agents.migrations import VERSION, migrate
from tectum.body.rig import Rig
from tectum.cognition.attention.attention import AttentionState
from tectum.cognition.hearing.ears import EarsState
from tectum.cognition.hearing.head import StoredHearing
from tectum.cognition.idra.mind import MindState
from tectum.cognition.idra.stored import StoredIdra
from tectum.cognition.motor.gaze import GazeState
from tectum.cognition.motor.learned_policy import PolicyState, StoredSkills
from tectum.cognition.percepts import Candidates, Focus, Maps, Sought
from tectum.cognition.retina.faces.innate.training import FaceDetectorWeights
from tectum.cognition.retina.retina import RetinaState
from tectum.cognition.sc.growth import InnateMaps
from tectum.cognition.speakers.lip_model import StoredLipModel
from tectum.cognition.speakers.speakers import SpeakersState
from tectum.errors import TectumError
from tectum.files.archive import archive_bytes, read_archive
from tectum.settings import first_fault
from tectum.stored import Numbers, Stored

FORMAT = "tectum-agent"


class Feedback(NamedTuple):
    """What one step hands to the next."""

    candidates: Candidates = ()
    focus: Focus | None = None
    sought: tuple[Sought, ...] = ()


class ShortTerm(Stored):
    """It lets an agent carry on exactly in mid-episode. It has no version: what no longer fits is dropped."""

    feedback: Feedback
    retina: RetinaState
    ears: EarsState
    speakers: SpeakersState
    mind: MindState
    attention: AttentionState
    colliculus: Maps
    gaze: GazeState
    policy: PolicyState
    guard: list[list[float]] | None


class AgentFile(Stored):
    rig: Rig
    config: AgentConfig
    seed: NonNegativeInt
    steps_lived: NonNegativeInt = 0
    learning: bool = True
    lesions: list[str] = []  # noqa: RUF012 (pydantic copies defaults)
    plugins: list[str]
    notes: str = ""
    face_detector: FaceDetectorWeights
    maps: InnateMaps
    idra: StoredIdra
    hearing: StoredHearing | None = None
    lips: StoredLipModel | None = None
    skills: StoredSkills | None = None
    policy_memory: dict[str, Numbers] = {}  # noqa: RUF012
    short_term: ShortTerm | None = None

    def on(self, rig: Rig | None) -> Self:
        """The same agent on that rig, or on its own if none is given."""
        if rig is None:
            return self
        return self.model_copy(
            update={"rig": rig, "short_term": self.short_term if rig.same_body(self.rig) else None}
        )


def agent_bytes(file: AgentFile) -> bytes:
    manifest = {"format": FORMAT, "version": VERSION, "tectum": __version__, **file.model_dump()}
    return archive_bytes(manifest | {"seal": _seal(manifest)})


@contextmanager
def opening_agent(path: str | Path, content: bytes | None) -> Iterator[AgentFile]:
    """Gives the file's contents. If they do not fit together, here or in the block, the message says so."""
    manifest = read_archive(path, "a Tectum agent file", content)
    if not isinstance(manifest, dict) or manifest.pop("format", None) != FORMAT:
        raise TectumError(f"{path} is not a Tectum agent file")
    try:
        yield _validate(manifest, path)
    except TectumError:
        raise
    except ValidationError as error:
        raise TectumError(f"{path} is damaged: {first_fault(error)}") from None
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        raise TectumError(f"{path} is damaged: {'it lacks ' * isinstance(error, KeyError)}{error}") from None


def _validate(manifest: dict[str, Any], path: str | Path) -> AgentFile:
    if (version := manifest["version"]) > VERSION:
        raise TectumError(
            f"{path} has the newer format {version}, and this Tectum reads up to {VERSION}: upgrade Tectum"
        )
    sealed = manifest.pop("seal", None) == _seal(manifest) and version == VERSION
    manifest = migrate(manifest)
    short_term = manifest.pop("short_term", None)
    file = AgentFile.model_validate({key: manifest[key] for key in manifest.keys() - {"version", "tectum"}})
    if sealed:
        with suppress(ValidationError):
            file.short_term = ShortTerm.model_validate(short_term)
    return file


def _seal(manifest: dict[str, Any]) -> str:
    """Short-term state is trusted only under the release, rig and settings that wrote it, and unedited."""
    sealed = [__version__, *(manifest.get(key) for key in ("rig", "config", "short_term"))]
    text = json.dumps(sealed, default=lambda array: [array.shape, array.dtype.str])
    return hashlib.sha256(text.encode()).hexdigest()
