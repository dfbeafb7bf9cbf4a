"""What the agent and the bodies need to know of a robot, whichever it is."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from tectum.arrays import Floats

YAW, PITCH, HEAD = 0, 1, slice(0, 2)  # every robot's first two joints turn its head


class Joint(NamedTuple):
    """Radians, rad/s and N·m."""

    name: str
    low: float
    high: float
    top_speed: float
    torque: float
    rest: float


class Arm(NamedTuple):
    """One arm's place in an observation and an action."""

    name: str
    joints: slice
    touch: int  # its hand's item of obs["touch"]
    mirror: Floats  # the signs that turn a left arm's angles into this one's

    @property
    def side(self) -> Floats:
        """The signs that turn a left arm's points into this one's."""
        return np.array([1.0, self.mirror[1], 1.0])


Point = tuple[float, float, float]


class Skeleton(NamedTuple):
    """Points of an arm in the body frame. The agent uses them to keep safe and to know its arms by sight."""

    shoulder: Point
    elbow: Point
    hand: Point
    fingertips: Point


class RobotModel(Protocol):
    """A robot's joints, in the order of obs["joints"] and of an action. The rig places its camera."""

    @property
    def joints(self) -> tuple[Joint, ...]: ...

    @property
    def arms(self) -> tuple[Arm, ...]: ...

    def pitch_range(self, yaw: float) -> tuple[float, float]:
        """The head pitches that are allowed at this yaw."""

    def skeleton(self, posture: Sequence[float]) -> Skeleton:
        """Where a left arm's four angles put it. The right arm's is its mirror image."""

    def clearance(self, postures: Sequence[Sequence[float]]) -> list[float]:
        """Each arm's metres to the body, the head at any pose and the other arm, from left arm angles."""


def within_limits(robot: RobotModel, angles: Floats) -> Floats:
    """The nearest angles that the robot's first joints, as many as are given, may take."""
    allowed: list[float] = []
    for angle, joint in zip(angles.tolist(), robot.joints, strict=False):
        low, high = robot.pitch_range(allowed[YAW]) if len(allowed) == PITCH else (joint.low, joint.high)
        allowed.append(low if angle < low else high if angle > high else angle)
    return np.array(allowed)
