"""A picture as the face pathway sees it: log brightness, at every octave of size."""

import math
from functools import cached_property, lru_cache

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels, kernel
from tectum.body.rig import IMAGE_WIDTH

_DARK = 12  # grey levels below which differences are mostly sensor noise
# Equal ratios of brightness become equal steps, so a dark face in dim light looks like any other.
_LOGARITHM = np.round(255 * np.log1p(np.arange(256) / _DARK) / math.log1p(255 / _DARK)).astype(np.uint8)
_OCTAVES = 4


def log_brightness(grey: Pixels) -> Pixels:
    return np.asarray(cv2.LUT(grey, _LOGARITHM))


def halve(image: Pixels) -> Pixels:
    rows, columns = image.shape[0] // 2, image.shape[1] // 2
    return np.asarray(
        cv2.resize(image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
    )


def shrunk(image: Pixels, shape: tuple[int, int]) -> Pixels:
    """By halves first, which is far quicker than averaging over areas of any size."""
    while image.shape[1] >= 2 * shape[1] and len(image) > 1:
        image = halve(image)
    return image if image.shape[:2] == shape else np.asarray(cv2.resize(image, shape[::-1]))


def with_margin(image: Pixels, margin: int) -> Pixels:
    return np.asarray(cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_REPLICATE))


@kernel
def sample(image: Pixels, warps: Floats, size: int) -> Floats:
    """Square patches. Each warp is a homography from offsets about a patch's centre to the image."""
    patches = np.empty((len(warps), size, size), np.float32)
    last_row, last_column = image.shape[0] - 1.001, image.shape[1] - 1.001
    for index in range(len(warps)):
        warp = warps[index]
        for row in range(size):
            down = row - (size - 1) / 2
            for column in range(size):
                across = column - (size - 1) / 2
                scale = 1 / (warp[2, 0] * across + warp[2, 1] * down + warp[2, 2])
                x = min(max((warp[0, 0] * across + warp[0, 1] * down + warp[0, 2]) * scale, 0.0), last_column)
                y = min(max((warp[1, 0] * across + warp[1, 1] * down + warp[1, 2]) * scale, 0.0), last_row)
                left, top = np.uint32(x), np.uint32(y)
                right, bottom = np.uint32(left + 1), np.uint32(top + 1)
                upper = image[top, left] * (right - x) + image[top, right] * (x - left)
                lower = image[bottom, left] * (right - x) + image[bottom, right] * (x - left)
                patches[index, row, column] = upper + (lower - upper) * (y - top)
    return patches


def similarities(places: Floats) -> Floats:
    """Warps for rows of column, row, pixels a step and roll."""
    warps = np.zeros((len(places), 3, 3))
    warps[:, 0, 0] = warps[:, 1, 1] = places[:, 2] * np.cos(places[:, 3])
    warps[:, 1, 0] = places[:, 2] * np.sin(places[:, 3])
    warps[:, 0, 1] = -warps[:, 1, 0]
    warps[:, :2, 2] = places[:, :2]
    warps[:, 2, 2] = 1
    return warps


class Pyramid:
    """Places are in pixels of `colour`, which is 320 wide. A larger picture adds finer octaves."""

    def __init__(self, image: Pixels) -> None:
        self.full, self.scale = image, max(image.shape[1] / IMAGE_WIDTH, 1)
        self.shape = round(len(image) / self.scale), round(image.shape[1] / self.scale)
        self.octaves = [log_brightness(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))]
        for _ in range(_OCTAVES - 1 + int(math.log2(self.scale))):
            self.octaves.append(halve(self.octaves[-1]))

    @cached_property
    def colour(self) -> Pixels:
        return shrunk(self.full, self.shape)

    def source(self, step_px: float) -> tuple[Pixels, Floats]:
        """The octave to sample at this spacing, and the matrix that takes places to its pixels."""
        octave = self._octave(step_px / 0.8)
        return self.octaves[octave], _to_pixels(self.scale / 2**octave)

    def at_step(self, step_px: float) -> Pixels:
        """The whole picture at this spacing."""
        octave = self._octave(step_px)
        shrink = 2**octave / (step_px * self.scale)
        image = self.octaves[octave]
        return np.asarray(cv2.resize(image, None, fx=shrink, fy=shrink)) if shrink < 0.999 else image

    def patches(self, places: Floats, size: int) -> Floats:
        """A patch for each row of column, row, pixels a step and roll."""
        patches = np.empty((len(places), size, size), np.float32)
        for index, (step_px, warp) in enumerate(
            zip(places[:, 2].tolist(), similarities(places), strict=True)
        ):
            image, to_octave = self.source(step_px)
            patches[index] = sample(image, (to_octave @ warp)[None], size)
        return patches

    def _octave(self, step_px: float) -> int:
        return min(max(math.floor(math.log2(step_px * self.scale) + 1e-6), 0), len(self.octaves) - 1)


@lru_cache(maxsize=32)
def _to_pixels(scale: float) -> Floats:
    return np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])
