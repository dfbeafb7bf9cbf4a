"""The robot's own arms in the picture: where they hide things, and where a moving one ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.body.geometry import Viewpoint
from tectum.body.observation import SIGHT, STEP_S, Observation
from tectum.body.rig import Camera
from tectum.body.robot_model import Arm, RobotModel
from tectum.cognition.percepts import HandSighting
from tectum.cognition.retina.objects.figure import dilate, erode
from tectum.cognition.retina.pyramid import shrunk

_REMEMBERED_STEPS = 12  # longer than a picture takes to arrive
_RADIUS_M, _HANGING_M = 0.035, -0.11  # an arm whose elbow and fingertips are below that is out of sight
# Discs on the upper arm and forearm, as weights on the skeleton's points.
_DISCS = np.array(
    [(0.6, 0.4, 0, 0), (0.3, 0.7, 0, 0), *((0, 1 - share, 0, share) for share in (0, 0.25, 0.5, 0.75, 0.95))]
)
_SLOWEST, _FASTEST, _STILL = 0.02, 0.2, 0.002  # radians between two pictures: of an arm, and of the head
_CHANGE, _CELL_PX, _LEAST_CELLS = 10, 4, 25


@dataclass
class OwnArms:
    felt: list[Floats] = field(default_factory=list)  # the joints in the latest steps, the last first
    joints: Floats | None = None  # at the last picture
    picture: Pixels | None = None  # the last, small, if an arm was moving

    def feel(self, joints: Floats) -> None:
        self.felt = [joints, *self.felt[: _REMEMBERED_STEPS - 1]]

    def discs(self, robot: RobotModel, age_s: float, viewpoint: Viewpoint) -> list[list[float]]:
        """Column, row and radius of discs that cover the arms, in a picture of this age."""
        joints, discs = self._felt_at(age_s), []
        for arm in robot.arms:
            skeleton = robot.skeleton((joints[arm.joints] * arm.mirror).tolist())
            if max(skeleton.elbow[2], skeleton.fingertips[2]) < _HANGING_M:
                continue
            ahead = (_DISCS @ skeleton * arm.side - viewpoint.origin) @ viewpoint.rotation
            (column, row), focal = viewpoint.centre_px, viewpoint.focal_px
            for forward, left, up in ahead.tolist():
                scale = focal / max(forward, _RADIUS_M / 2)
                disc = [column - left * scale, row - up * scale, _RADIUS_M * scale]
                if (
                    forward > -_RADIUS_M / 2
                    and max(abs(left) * scale - column, abs(up) * scale - row) < 1.5 * disc[2]
                ):
                    discs.append(disc)
        return discs

    def watch(self, obs: Observation, arms: Sequence[Arm], camera: Camera) -> HandSighting | None:
        """What changes while one arm is felt to move is that arm. No kinematics are used here."""
        pose = obs["pose"][SIGHT]
        joints = np.concatenate([pose, self._felt_at(float(obs["age"][SIGHT]))[len(pose) :]])
        before, self.joints = self.joints, joints
        earlier, self.picture = self.picture, None
        if before is None:
            return None
        shifts = np.abs(joints - before).tolist()
        moving = [arm for arm in arms if max(shifts[arm.joints]) > _SLOWEST]
        if len(moving) != 1 or max(shifts[: len(pose)]) > _STILL:
            return None
        arm, self.picture = (
            moving[0],
            shrunk(obs["image"], (camera.shape[0] // _CELL_PX, camera.shape[1] // _CELL_PX)),
        )
        if earlier is None or max(shifts[arm.joints]) > _FASTEST:
            return None
        if not (tip := _tip(cv2.absdiff(self.picture, earlier))):
            return None
        view, posture = Viewpoint(camera, *pose.tolist()), (joints + before)[arm.joints] / 2 * arm.mirror
        ray = view.point_at(*tip, 1.0) - view.origin
        return HandSighting(posture, view.origin * arm.side, ray * arm.side)

    def _felt_at(self, age_s: float) -> Floats:
        steps = min(age_s / STEP_S, len(self.felt) - 1)
        later, earlier = self.felt[math.floor(steps)], self.felt[math.ceil(steps)]
        return later + steps % 1 * (earlier - later) if steps % 1 else later


def _tip(difference: cv2.typing.MatLike) -> tuple[float, float] | None:
    """The far end of the largest change that reaches in from the picture's edge."""
    changed = ~np.asarray(cv2.inRange(difference, np.zeros(3), np.full(3, _CHANGE, float)), np.uint8)
    if cv2.countNonZero(changed) < _LEAST_CELLS:
        return None
    _, labels, measures, _ = cv2.connectedComponentsWithStats(erode(dilate(changed, 3), 3))
    cells = np.argwhere(labels == 1 + np.asarray(measures)[1:, cv2.CC_STAT_AREA].argmax())
    inside = np.minimum(cells, np.subtract(changed.shape, 1) - cells).min(axis=1)
    if len(cells) < _LEAST_CELLS or inside.min():
        return None
    reach = np.hypot(*(cells - cells[inside == 0].mean(axis=0)).T)
    end = reach > 0.85 * reach.max()
    if inside[end].min() < 2:
        return None
    row, column = (_CELL_PX * (cells[end].mean(axis=0) + 0.5) - 0.5).tolist()
    return column, row
