"""The views that a scan visits, and how long each has gone unseen."""

import math
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from tectum.arrays import Floats
from tectum.body.observation import STEP_S
from tectum.body.robot_model import RobotModel, within_limits

IN_VIEW = math.radians(15)
_POSES = np.radians([(yaw, pitch) for pitch in (-2, 24, -28) for yaw in (0, 42, 84, -42, -84)])
_FAVOUR = np.repeat([1.0, 0.5, 0.4], 5)
_STALE_S = 8.0  # a view that has gone unseen for this long is as good as new


@dataclass
class Views:
    unseen_s: Floats = field(default_factory=lambda: np.full(len(_POSES), _STALE_S))

    def age(self) -> None:
        self.unseen_s += STEP_S

    def note(self, head: Floats, robot: RobotModel) -> None:
        """The head has had a good look from this pose."""
        self.unseen_s[np.abs(_poses(type(robot)) - head).max(axis=1) < IN_VIEW] = 0

    def next_pose(self, head: Floats, robot: RobotModel) -> Floats:
        """That of a view which is near, and has long gone unseen."""
        poses = _poses(type(robot))
        view = (
            _FAVOUR * np.minimum(self.unseen_s, _STALE_S) ** 2 / (4 + np.hypot(*(poses - head).T))
        ).argmax()
        self.unseen_s[view] = 0  # even if it never gets there
        return np.array(poses[view])


@cache
def _poses(robot: type[RobotModel]) -> Floats:
    return np.array([within_limits(robot(), pose) for pose in _POSES])
