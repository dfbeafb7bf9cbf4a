"""Judging a patch that differs from the background. Patches are masks of 0 and 255, at half size."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tectum.arrays import Pixels
from tectum.cognition.percepts import Box
from tectum.cognition.retina.faces.head import Head
from tectum.cognition.retina.frame import Frame
from tectum.cognition.retina.objects.figure import Figure, dilate, erode, figure_of
from tectum.cognition.retina.pyramid import with_margin

CHANGE = 13  # levels of one channel
LEAST_AREA = 45
_PARALLAX_PX = 5
_SALIENCE = 0.9


def find_patches(changed: Pixels) -> Iterator[tuple[int, int, Pixels]]:
    """The largest, with their holes filled, and each with its corner. Slivers are left out."""
    if cv2.countNonZero(changed) < LEAST_AREA:
        return
    outlines, _ = cv2.findContours(erode(dilate(changed)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True)[:6]:
        x, y, width, height = cv2.boundingRect(outline)
        if min(width, height) >= 7:
            x, y = max(x - 2, 0), max(y - 2, 0)
            patch = np.zeros_like(changed[y : y + height + 4, x : x + width + 4])
            cv2.drawContours(patch, [outline], 0, (255,), -1, offset=(-x, -y))
            if cv2.countNonZero(erode(patch)) >= LEAST_AREA / 3 + cv2.countNonZero(patch) / 8:
                yield x, y, patch


def without_ground(patch: Pixels, image: Pixels) -> Pixels:
    """On an even ground, what has the ground's colour was wrongly remembered."""
    around = image[patch == 0]
    ground = np.median(around[:: len(around) // 50 + 1], axis=0) if len(around) else np.zeros(3)
    even = np.asarray(cv2.inRange(image, ground - CHANGE, ground + CHANGE), np.uint8)
    if cv2.countNonZero(even & ~patch) < 0.7 * len(around):
        return patch
    outlines, _ = cv2.findContours(patch & ~even, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = sorted(outlines, key=cv2.contourArea)[-1:]
    return np.asarray(cv2.drawContours(np.zeros_like(patch), largest, -1, (255,), -1))


def moving_part(patch: Pixels, quiet: Pixels, settled: float) -> Pixels:
    """Where part of a patch moves and the rest does not, the rest is ground that was wrongly remembered.

    Nothing is left of a patch that has been quiet for `settled` steps.
    """
    area, moving = cv2.countNonZero(patch), patch * (quiet < 3)
    if cv2.countNonZero(moving) > 0.1 * area:
        hull = cv2.fillConvexPoly(np.zeros_like(patch), cv2.convexHull(cv2.findNonZero(moving)), (255,))
        return patch & dilate(np.asarray(hull))
    return np.asarray(patch * (cv2.countNonZero(patch * (quiet < settled)) > 0.1 * area))


def has_shifted(mask: Pixels, image: Pixels, background: Pixels, x: int, y: int) -> bool:
    """Whether a patch is only a part of the background that is nearer or further than a wall."""
    rows, columns = (each[:: len(each) // 60 + 1] for each in np.nonzero(mask))
    nearby = sliding_window_view(with_margin(background, _PARALLAX_PX), (2 * _PARALLAX_PX + 1,) * 2, (0, 1))
    gaps = np.abs(nearby[y + rows, x + columns].astype(np.int16) - image[rows, columns, :, None, None])
    misfits = np.minimum(gaps.max(axis=1), 3 * CHANGE).sum(axis=0)
    return bool(misfits.min() <= 0.6 * misfits[_PARALLAX_PX, _PARALLAX_PX])


def has_left(mask: Pixels, image: Pixels, background: Pixels) -> bool:
    """An outline shows in the picture that holds the object: this one, or the background if it has left."""
    rim = dilate(mask) - erode(mask)
    now, then = (sum(cv2.mean(dilate(each) - erode(each), rim)) for each in (image, background))
    return then > 1.15 * now


def object_in(mask: Pixels, x: int, y: int, frame: Frame, heads: Sequence[Head]) -> Figure | None:
    """The patch or, if it reaches in from the picture's edge, its thick end: a toy without the arm."""
    figure = figure_of(mask, x, y, _SALIENCE)
    box, rows = figure.box, len(frame.pyramid.colour)
    stands = box.row + box.height / 2 > rows - 3  # on the bottom edge, as people do
    if frame.cuts(box) and (stands or not 0.5 < box.width / box.height < 1.5):
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        _, radius, _, middle = cv2.minMaxLoc(depth)
        end = np.zeros_like(mask)
        cv2.circle(end, middle, round(min(1.8 * radius, 999)), (255,), -1)
        figure = figure_of(mask & end, x, y, _SALIENCE)
        if frame.cuts(box := figure.box) or cv2.minMaxLoc(depth, ~end)[1] > 0.65 * radius:
            return None
    if not 0.25 < box.width / box.height < 4 or frame.on_arm(box.column, box.row, box.width / 2):
        return None
    return None if any(_is_of_person(box, mask, x, y, head) for head in heads) else figure


def _is_of_person(box: Box, mask: Pixels, x: int, y: int, head: Head) -> bool:
    column, row = round(head.column / 2) - x, round(head.row / 2) - y
    return bool(0 <= row < mask.shape[0] and 0 <= column < mask.shape[1] and mask[row, column]) or head.owns(
        box
    )
