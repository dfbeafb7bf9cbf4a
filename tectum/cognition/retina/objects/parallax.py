"""An object's distance from motion parallax: the camera lies off the neck's axes, so a turn also moves it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from tectum.arrays import Floats, Pixels, kernel
from tectum.cognition.retina.frame import Frame
from tectum.cognition.retina.objects.figure import Figure

_LEAST_SIZE = math.radians(7)  # a toy within reach looks larger
_LEAST_BASELINE_M, _TELLING_BASELINE_M = 0.002, 0.005
_DISTANCES_M = 1 / np.linspace(0.6, 16, 48)
_RAYS, _RIM_PX, _OTHER_COLOUR = 32, 1.5, 40.0  # the rim is at half size
_FITS, _BETTER = 0.25, 0.12  # shares of the outline that are out of place


@dataclass
class Parallax:
    """Points just inside and just outside an outline, as seen from one place."""

    eye: Floats
    centre: Floats  # a unit vector
    size: tuple[float, float]
    rays: Floats  # (points, 2, 3): unit vectors, the inner first
    colours: Floats  # (points, 3): at the inner
    distance_m: float  # the best estimate so far
    tested_m: float = 0.0  # the baseline at which that was last tested
    told: bool = False  # some distance has fitted, at a baseline that tells near from far

    @classmethod
    def of(cls, figure: Figure, frame: Frame, size: tuple[float, float], distance_m: float) -> Self | None:
        """None for a thing that is too small to be near."""
        if max(size) < _LEAST_SIZE or frame.blurred:
            return None
        view = frame.viewpoint
        rays, colours = _rim(figure.mask, frame.half, np.linalg.inv(frame.half_projection), *figure.box)
        centre = view.point_at(*figure.box[:2], 1.0) - view.origin
        return cls(view.origin, centre, size, rays, colours, distance_m) if len(rays) > _RAYS / 4 else None

    def baseline_m(self, frame: Frame) -> float:
        return math.dist(self.eye, frame.viewpoint.origin)

    def distance(self, frame: Frame) -> float | None:
        """From `eye`, if this picture shows clearly that the estimate so far is wrong."""
        if abs((baseline_m := self.baseline_m(frame)) - self.tested_m) < _LEAST_BASELINE_M:
            return None
        self.tested_m = baseline_m
        shift, distances = self.eye - frame.viewpoint.origin, np.append(_DISTANCES_M, self.distance_m)
        misfits = _misfits(frame.half, frame.half_projection, shift, self.rays, self.colours, distances)
        best = float(misfits.min())
        self.told |= baseline_m > _TELLING_BASELINE_M and best < _FITS
        if best > min(_FITS, misfits[-1] - _BETTER):
            return None
        self.distance_m = 1 / float(np.median(1 / distances[misfits < best + 0.02]))
        return self.distance_m


@kernel
def _rim(
    mask: Pixels, half: Pixels, unproject: Floats, column: float, row: float, width: float, height: float
) -> tuple[Floats, Floats]:
    """Walk in from all round the box to the outline. Where the picture's edge cuts it, there is none."""
    rays, colours, count = np.empty((_RAYS, 2, 3)), np.empty((_RAYS, 3)), 0
    for index in range(_RAYS):
        across, down = math.cos(math.tau * index / _RAYS), math.sin(math.tau * index / _RAYS)
        reach = math.hypot(width, height) / 2
        while reach > 0:
            x, y = (0.5 + reach * across / width) * mask.shape[1], (0.5 + reach * down / height) * len(mask)
            if 0 <= x < mask.shape[1] and 0 <= y < len(mask) and mask[int(y), int(x)]:
                break
            reach -= 1
        inside = reach > 4 * _RIM_PX
        for side in range(2):
            out = reach / 2 + _RIM_PX * (2 * side - 1)
            x, y = column / 2 - 0.25 + out * across, row / 2 - 0.25 + out * down
            inside = inside and 0 <= x <= half.shape[1] - 1 and 0 <= y <= len(half) - 1
            if inside:
                ray = unproject[:, 0] * x + unproject[:, 1] * y + unproject[:, 2]
                rays[count, side] = ray / math.sqrt((ray * ray).sum())
                if not side:
                    colours[count] = half[round(y), round(x)]
        count += inside
    return rays[:count], colours[:count]


@kernel
def _misfits(
    half: Pixels, projection: Floats, shift: Floats, rays: Floats, colours: Floats, distances: Floats
) -> Floats:
    """For each distance, the share of the outline that lacks the object's colour on its inside alone."""
    misfits, pixel = np.ones(len(distances)), np.empty(3)
    for index, distance in enumerate(distances):
        wrong, count = 0.0, 0
        for point in range(len(rays)):
            for side in range(2):
                for axis in range(3):
                    pixel[axis] = 0
                    for each in range(3):
                        pixel[axis] += projection[axis, each] * (
                            shift[each] + distance * rays[point, side, each]
                        )
                depth = max(pixel[2], 1e-6)
                x, y = pixel[0] / depth + 0.5, pixel[1] / depth + 0.5
                if 0 <= x < half.shape[1] and 0 <= y < len(half):
                    gap = 0.0
                    for channel in range(3):
                        gap = max(gap, abs(half[int(y), int(x), channel] - colours[point, channel]))
                    wrong, count = wrong + ((gap > _OTHER_COLOUR) != side), count + 1
        if count > len(rays):
            misfits[index] = wrong / count
    return misfits
