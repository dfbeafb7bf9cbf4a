"""The retina's constants."""

from typing import Annotated, Literal

from pydantic import Field

from tectum.settings import AnyCase, Settings


class FaceTrainingConfig(Settings):
    """How the innate face finder is learned."""

    seed: int = Field(0, ge=0)
    virtual_heads: int = Field(7000, ge=200, le=50_000)
    training_batches: int = Field(3400, ge=100, le=100_000)


class RetinaConfig(Settings):
    birth: FaceTrainingConfig = FaceTrainingConfig()

    # Faces. `auto` takes YuNet for a real camera or a file, and the innate finder in the simulator.
    faces: Annotated[Literal["auto", "innate", "yunet"], AnyCase] = "auto"
    head_width_m: float = Field(0.15, gt=0.01, le=1)  # turns apparent size into distance
    face_log_odds: float = Field(2.7, ge=-10, le=30)  # the finder's answer that makes a still thing a face
    motion_log_odds: float = Field(3.0, ge=0, le=30)  # what moving by itself adds to that answer
    recheck_s: float = Field(0.6, ge=0, le=60)  # how often the finder looks again at a tracked face
    walking_m_s: float = Field(1.0, ge=0, le=10)  # how far an unseen person may have gone
    speech_change: float = Field(2.5, gt=0, le=100)  # in the mouth's log brightness, for a lip motion of 1
    blur_rad_s: float = Field(1.6, gt=0, le=100)  # in a faster turn, lips and absences are not believed

    # Objects.
    object_distance_m: float = Field(1.5, gt=0.1, le=20)  # a guess, until parallax shows one to be near
    min_salience: float = Field(0.55, ge=0, le=1)
    max_objects: int = Field(8, ge=0, le=64)

    # Searching and remembering.
    max_candidates: int = Field(12, ge=1, le=64)
    idle_search_s: float = Field(0.32, ge=0, le=60)  # between parts of the search while nothing changes
    empty_s: float = Field(0.3, ge=0, le=60)  # a face is dropped when its place looks empty for this long
    memory_s: float = Field(120.0, ge=0, le=86_400)  # and anything is after this long out of view
