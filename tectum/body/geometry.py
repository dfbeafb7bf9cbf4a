"""Directions, the head's frame and the camera's projection.

Axes are x forward, y left, z up. Azimuth is positive to the left and elevation upward; head pitch
is positive downward. The body frame has its origin at the neck and does not turn with the head.
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from tectum.arrays import Floats

if TYPE_CHECKING:
    from tectum.body.rig import Camera

SPEED_OF_SOUND = 343.0  # m/s


def wrapped(angle: float) -> float:
    return (angle + math.pi) % math.tau - math.pi


def unit_vector(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Shape (..., 3), for angles of one shape."""
    level = np.cos(elevation)
    vectors = np.array([level * np.cos(azimuth), level * np.sin(azimuth), np.sin(elevation)])
    return vectors.transpose(*range(1, vectors.ndim), 0)


def direction_of(vector: Floats) -> tuple[float, float]:
    """Azimuth and elevation."""
    x, y, z = vector.tolist()
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


def angle_between(first: Floats, second: Floats) -> float:
    cosine = float(first @ second) / math.sqrt(float(first @ first) * float(second @ second))
    return math.acos(min(max(cosine, -1.0), 1.0))


def rotation(yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Floats:
    """Roll about x, then pitch about y, then yaw about z."""
    cos_y, cos_p, cos_r = math.cos(yaw), math.cos(pitch), math.cos(roll)
    sin_y, sin_p, sin_r = math.sin(yaw), math.sin(pitch), math.sin(roll)
    return np.array(
        [
            [cos_y * cos_p, cos_y * sin_p * sin_r - sin_y * cos_r, cos_y * sin_p * cos_r + sin_y * sin_r],
            [sin_y * cos_p, sin_y * sin_p * sin_r + cos_y * cos_r, sin_y * sin_p * cos_r - cos_y * sin_r],
            [-sin_p, cos_p * sin_r, cos_p * cos_r],
        ]
    )


def head_rotation(yaw: float, pitch: float) -> Floats:
    """The matrix that takes vectors from the head's frame to the body's."""
    return rotation(yaw, pitch)


def pinhole(focal_px: float, shape: tuple[int, ...]) -> Floats:
    """The matrix from rays in a camera's frame to homogeneous pixels: column, row and depth."""
    rows, columns = shape
    return np.array([[(columns - 1) / 2, -focal_px, 0], [(rows - 1) / 2, 0, -focal_px], [1, 0, 0]])


class Viewpoint:
    """The camera at one pose of the head. Pixel (0, 0) is the centre of the top left pixel."""

    def __init__(self, camera: "Camera", yaw: float, pitch: float) -> None:
        rows, columns = camera.shape
        self.focal_px = camera.focal_px
        self.centre_px = (columns - 1) / 2, (rows - 1) / 2
        self.origin = head_rotation(yaw, pitch) @ camera.position_m
        self.rotation = head_rotation(yaw, pitch + math.radians(camera.tilt_deg))
        self._eye, self._axes = self.origin.tolist(), self.rotation.T.tolist()

    def pixel_of(self, point: Floats) -> tuple[float, float] | None:
        """Column and row of a point in the body frame, or None if it is behind the camera."""
        (x, y, z), eye, (ahead, aside, above) = point.tolist(), self._eye, self._axes
        x, y, z = x - eye[0], y - eye[1], z - eye[2]  # written out, as it runs for every track
        forward = ahead[0] * x + ahead[1] * y + ahead[2] * z
        left, up = aside[0] * x + aside[1] * y + aside[2] * z, above[0] * x + above[1] * y + above[2] * z
        if forward < 1e-6:
            return None
        scale = self.focal_px / forward
        return self.centre_px[0] - left * scale, self.centre_px[1] - up * scale

    def point_at(self, column: float, row: float, distance: float) -> Floats:
        """The point in the body frame that a pixel shows, given its distance from the camera."""
        ray = np.array([self.focal_px, self.centre_px[0] - column, self.centre_px[1] - row])
        point: Floats = self.origin + self.rotation @ ray * (distance / math.sqrt(ray @ ray))
        return point


def aim(camera: "Camera", point: Floats) -> tuple[float, float]:
    """The head yaw and pitch that put a point of the body frame on the camera's axis."""
    forward, left, up = camera.position_m
    tilt = math.radians(camera.tilt_deg)
    azimuth, elevation = direction_of(point)
    distance = max(math.sqrt(point @ point), 1.2 * math.hypot(forward, left, up), 1e-6)
    # The axis passes the neck at these distances, to its left and above it.
    above = up * math.cos(tilt) + forward * math.sin(tilt)
    return wrapped(azimuth - math.asin(left / distance)), math.asin(above / distance) - elevation - tilt
