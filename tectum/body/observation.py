"""What a body senses in one step."""

from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from tectum.arrays import Floats, Pixels

STEP_S = 0.04
SAMPLE_RATE = 16_000
STEP_SAMPLES = 640
MAX_AGE_S = 60.0

SIGHT, HEARING = 0, 1  # rows of "age", "pose" and "fresh"
HEAD_TOUCH, LEFT_HAND, RIGHT_HAND = 0, 1, 2  # items of "touch"


def steps_in(seconds: float) -> int:
    return round(seconds / STEP_S)


class Observation(TypedDict):
    """Each array belongs to the receiver: a body never writes to it again."""

    image: Pixels  # (rows, columns, 3), RGB: 320 columns, unless the rig says otherwise
    audio: Floats  # (channels, 640), in [-1, 1], gapless from step to step
    joints: Floats  # (10,) measured radians, or (0,) on a rig with no joints
    touch: Floats  # (3,), in [0, 1]
    age: Floats  # (2,) seconds since the picture, and the last audio sample, were taken
    pose: Floats  # (2, 2) head yaw and pitch at those two moments
    fresh: NDArray[np.int8]  # (2,) 0 for a repeated picture or filled-in sound
