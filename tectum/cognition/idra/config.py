"""Every constant of the agent's IDRA."""

from pydantic import Field

from tectum.cognition.idra.categories import CategoryConfig
from tectum.cognition.idra.goals import GoalConfig
from tectum.cognition.idra.instincts import InstinctConfig
from tectum.cognition.idra.network import NetworkConfig
from tectum.settings import Settings


class BirthConfig(Settings):
    """What fixes the shape of all that is learned."""

    components: int = Field(6, ge=1, le=24)  # ICA filters
    patch_px: int = Field(5, ge=5, le=11)
    glimpse_px: int = Field(32, ge=16, le=64)
    glimpse_margin: float = Field(1.3, ge=1, le=3)  # a glimpse's side over the size of the thing in it
    sight_filters: tuple[str, ...] = Field(("outline", "palette"), min_length=1)
    face_filters: tuple[str, ...] = ("features",)  # with none, faces are sights like any other
    hearing_filters: tuple[str, ...] = Field(("cepstrum",), min_length=1)
    # One layer each, to fit a step's time. Three grids give the paper's cascade.
    sight: NetworkConfig = NetworkConfig(
        grids=(6,),
        power=6,
        categories=CategoryConfig(capacity=128, patience=1000, radius=0.29, rank=1, width=0.5, sharpness=6),
    )
    faces: NetworkConfig = NetworkConfig(
        grids=(6,),
        power=6,
        categories=CategoryConfig(
            capacity=64, patience=1000, radius=0.12, rank=1, grain=0.05, width=0.21, sharpness=6
        ),
    )
    hearing: NetworkConfig = NetworkConfig(
        grids=(6,),
        power=3,
        categories=CategoryConfig(capacity=96, radius=0.7, width=1.2, sharpness=8, rank=1, patience=60),
    )


class CreditConfig(Settings):
    """Which stimuli an instinct, or a goal, is credited to."""

    window_s: float = Field(1.4, ge=0, le=10)  # a stimulus stays eligible for an instinct this long
    unattended: float = Field(
        0.4, ge=0, le=1
    )  # the share for things that are being shown, but are not looked at
    encounter_s: float = Field(2.0, gt=0, le=60)  # the experience that a word, or at most a sight, stands for


class IdraConfig(Settings):
    birth: BirthConfig = BirthConfig()
    instincts: InstinctConfig = InstinctConfig()
    goals: GoalConfig = GoalConfig()
    credit: CreditConfig = CreditConfig()
    # Distances between states of the body are radians of head pose.
    body: CategoryConfig = CategoryConfig(
        capacity=128, radius=0.16, rank=0, width=0.28, sharpness=2, rivalry=0
    )
    # Those between the ways that a face is turned are radians of its yaw.
    facing: CategoryConfig = CategoryConfig(
        capacity=12, radius=0.45, rank=0, width=0.45, sharpness=4, rivalry=2
    )
    glimpse_steps: int = Field(3, ge=1, le=100)  # between glimpses; a new thing is glimpsed at once
    voice_level: float = Field(0.3, gt=0, le=1)  # sound above this begins an utterance
    word_s: float = Field(6.0, gt=0, le=600)  # how long a word's value stays with whoever said it
    word_share: float = Field(0.85, ge=0, le=1)  # of that talker's value, while it stays
    satiation_s: float = Field(12.0, gt=0)  # of looking at one silent thing, to have had enough of it
    recovery_s: float = Field(60.0, gt=0)  # how fast that wears off
    goal_value: float = Field(0.5, gt=0, le=1)  # a category worth this much is recorded as a goal
