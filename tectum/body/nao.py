"""NAO's numbers, which V5 and V6 share. Sources: Aldebaran's manuals and the BSD-licensed V5 URDF."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tectum.body.observation import LEFT_HAND, RIGHT_HAND
from tectum.body.robot_model import Arm, Joint, Point, Skeleton

# In the order of obs["joints"] and of an action. At rest the arms hang, out of the camera's view.
JOINTS = (
    Joint("HeadYaw", -2.0857, 2.0857, 8.268, 1.547, 0.0),
    Joint("HeadPitch", -0.6720, 0.5149, 7.194, 1.532, 0.0),
    Joint("LShoulderPitch", -2.0857, 2.0857, 8.268, 1.329, 1.4),
    Joint("LShoulderRoll", -0.3142, 1.3265, 7.194, 1.783, 0.2),
    Joint("LElbowYaw", -2.0857, 2.0857, 8.268, 1.547, -1.2),
    Joint("LElbowRoll", -1.5446, -0.0349, 7.194, 1.532, -0.4),
    Joint("RShoulderPitch", -2.0857, 2.0857, 8.268, 1.329, 1.4),
    Joint("RShoulderRoll", -1.3265, 0.3142, 7.194, 1.783, -0.2),
    Joint("RElbowYaw", -2.0857, 2.0857, 8.268, 1.547, 1.2),
    Joint("RElbowRoll", 0.0349, 1.5446, 7.194, 1.532, 0.4),
)
YAW, PITCH = 0, 1
HEAD, LEFT_ARM, RIGHT_ARM, ARMS = slice(0, 2), slice(2, 6), slice(6, 10), slice(2, 10)

LOW = np.array([joint.low for joint in JOINTS])
HIGH = np.array([joint.high for joint in JOINTS])
TOP_SPEED = np.array([joint.top_speed for joint in JOINTS])
REST = np.array([joint.rest for joint in JOINTS])

# In the head's frame, whose origin is the neck joint.
CAMERA_M = (0.05871, 0.0, 0.06364)
CAMERA_TILT_DEG = 1.2
MICROPHONES_M = (
    (-0.0215, 0.0558, 0.0774),
    (-0.0215, -0.0558, 0.0774),
    (0.0206, 0.0309, 0.0986),
    (0.0206, -0.0309, 0.0986),
)

# The left arm; the right mirrors it.
NECK_M = 0.1265  # above the torso's origin
SHOULDER_M = (0.0, 0.098, 0.1)  # from the torso's origin
UPPER_ARM_M = (0.105, 0.015, 0.0)  # from the shoulder to the elbow
FOREARM_M = 0.1137  # from the elbow to the hand
_FINGERTIPS_M = 0.14
_SHOULDER = (SHOULDER_M[0], SHOULDER_M[1], SHOULDER_M[2] - NECK_M)

_COUPLED_YAW = np.array([0.0, 0.4861, 0.7561, 0.9030, 1.0900, 1.5270, 2.0860])
_COUPLED_LOW = np.array([-0.6720, -0.6720, -0.5480, -0.4800, -0.4300, -0.3300, -0.4491])
_COUPLED_HIGH = np.array([0.5149, 0.4220, 0.3700, 0.3300, 0.3000, 0.2000, 0.3300])


@lru_cache(maxsize=8)
def pitch_range(yaw: float) -> tuple[float, float]:
    """The head pitches that keep the head off the shoulders at this yaw."""
    return (
        float(np.interp(abs(yaw), _COUPLED_YAW, _COUPLED_LOW)),
        float(np.interp(abs(yaw), _COUPLED_YAW, _COUPLED_HIGH)),
    )


class Nao:
    """NAO as a `RobotModel`: its head, and four joints of each arm."""

    joints = JOINTS
    arms = (
        Arm("left", LEFT_ARM, LEFT_HAND, np.ones(4)),
        Arm("right", RIGHT_ARM, RIGHT_HAND, np.array([1.0, -1.0, -1.0, -1.0])),
    )
    pitch_range = staticmethod(pitch_range)

    def skeleton(self, posture: Sequence[float]) -> Skeleton:
        (cos_p, cos_r, cos_t, cos_b), (sin_p, sin_r, sin_t, sin_b) = (
            map(each, posture) for each in (math.cos, math.sin)
        )

        def point(along_m: float) -> Point:
            """Along the forearm from the elbow. Written out, as it runs at every step."""
            x, y = UPPER_ARM_M[0] + along_m * cos_b, UPPER_ARM_M[1] + along_m * sin_b * cos_t
            x, y, z = cos_r * x - sin_r * y, sin_r * x + cos_r * y, along_m * sin_b * sin_t
            return cos_p * x + sin_p * z, _SHOULDER[1] + y, _SHOULDER[2] + cos_p * z - sin_p * x

        return Skeleton(_SHOULDER, point(0), point(FOREARM_M), point(_FINGERTIPS_M))

    def clearance(self, postures: Sequence[Sequence[float]]) -> list[float]:
        left, right = (_spheres(self.skeleton(posture)) for posture in postures)
        between = min(
            math.dist(one, (x, -y, z)) - radius - other for one, radius in left for (x, y, z), other in right
        )
        return [min(between, *(_to_body(*at) - radius for at, radius in arm)) for arm in (left, right)]


def _spheres(arm: Skeleton) -> list[tuple[Point, float]]:
    """Centres and radii that cover the forearm and hand."""
    (x, y, z), (to_x, to_y, to_z) = arm.elbow, arm.fingertips
    return [
        ((x + share * (to_x - x), y + share * (to_y - y), z + share * (to_z - z)), radius)
        for share, radius in ((0.0, 0.025), (0.3, 0.029), (0.6, 0.028), (0.9, 0.03))
    ]


def _to_body(x: float, y: float, z: float) -> float:
    """The ball that the head sweeps, the trunk with the legs, and the lap of a robot that sits."""
    head = math.hypot(x, y, z - 0.05) - 0.09
    trunk = math.hypot(x, y, max(z + 0.06, 0)) - 0.07
    lap = math.hypot(max(x - 0.11, -x, 0), abs(y) - 0.05, z + 0.195) - 0.038
    return min(head, trunk, lap)
