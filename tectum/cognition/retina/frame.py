"""One fresh picture, with what is known of how it was taken."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.body.geometry import Viewpoint, pinhole
from tectum.cognition.percepts import Box
from tectum.cognition.retina.pyramid import Pyramid, halve

POSE_ERROR = 0.15  # of a turn of the head: parallax and late joint readings move still things this much


@dataclass
class Frame:
    pyramid: Pyramid
    pose: list[float]  # of the head
    viewpoint: Viewpoint
    elapsed_s: float  # since the picture before
    turn: float  # radians that the head has turned since then
    blurred: bool  # taken in a fast turn
    arms: list[list[float]]  # discs that cover the robot's own arms: column, row and radius

    @property
    def still(self) -> bool:
        """Whether the turn is too small to move any edge noticeably."""
        return self.turn * self.viewpoint.focal_px < 0.15

    @cached_property
    def projection(self) -> Floats:
        """The matrix from rays in the body frame to homogeneous pixels."""
        lens = pinhole(self.viewpoint.focal_px, self.pyramid.shape)
        return np.asarray(lens @ self.viewpoint.rotation.T)

    @cached_property
    def half(self) -> Pixels:
        """The picture at half size, in which objects are found."""
        return halve(self.pyramid.colour)

    @cached_property
    def half_projection(self) -> Floats:
        return np.asarray(np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]) @ self.projection)

    @cached_property
    def arm_mask(self) -> Pixels | None:
        """255 on and round the robot's arms, at half size. None if they are out of sight."""
        if not self.arms:
            return None
        mask = np.zeros(self.half.shape[:2], np.uint8)
        for column, row, radius in self.arms:
            cv2.circle(mask, (round(column / 2), round(row / 2)), round(0.65 * radius), (255,), -1)
        return mask

    def size_at_one_metre(self, column: float, row: float) -> float:
        """Pixels across a thing one metre wide and one metre away, which grow towards the corners."""
        focal, aside = self.viewpoint.focal_px, math.dist((column, row), self.viewpoint.centre_px)
        return focal * math.pow(1 + (aside / focal) ** 2, 0.75)

    def clearance(self, column: float, row: float) -> float:
        """Pixels from a place to the picture's nearest edge; negative outside it."""
        rows, columns = self.pyramid.shape
        return min(column, row, columns - 1 - column, rows - 1 - row)

    def cuts(self, box: Box) -> bool:
        """Whether the picture's edge may hide part of it."""
        corners = ((box.column + side * box.width / 2, box.row + side * box.height / 2) for side in (-1, 1))
        return min(self.clearance(*corner) for corner in corners) < 1.5

    def on_arm(self, column: float, row: float, reach: float = 0.0) -> bool:
        return any(math.hypot(column - disc[0], row - disc[1]) < disc[2] + reach for disc in self.arms)
