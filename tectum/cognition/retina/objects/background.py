"""Common fate: what comes or moves together against the remembered background is one object."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels, kernel
from tectum.body.observation import STEP_S
from tectum.cognition.percepts import Box
from tectum.cognition.retina.faces.head import Head
from tectum.cognition.retina.frame import POSE_ERROR, Frame
from tectum.cognition.retina.objects import patches
from tectum.cognition.retina.objects.figure import Figure, dilate, erode, figure_of

_CHANGE = patches.CHANGE
_ABSORBED_S = 0.27  # over which a change that is no object joins the background
_SETTLED_S = 4.0  # an object that has been still for this long does too
_VIEWS, _SAME_VIEW = 6, math.radians(22)
_WALL_M = 2.5


@dataclass
class BackgroundView:
    """The background as seen from one pose of the head, at half size."""

    pose: list[float]
    projection: Floats
    origin: Floats
    pixels: Pixels
    hidden: Pixels | None  # 255 where they show the robot's own arm


@dataclass
class Background:
    views: list[BackgroundView] = field(default_factory=list)  # the latest first
    changed: Pixels | None = None  # 1 where this picture differs from it
    before: Pixels | None = None  # the last picture
    quiet: Pixels | None = None  # for each pixel, the steps since it last differed from the picture before

    def figures(self, frame: Frame, heads: Sequence[Head]) -> tuple[list[Figure], list[Box]]:
        """The objects that differ from the background, and the places that objects have left.

        The background takes the picture in, but for what lies behind objects that have lately moved.
        """
        image, self.changed, quiet = frame.half, None, self._count_quiet(frame)
        if frame.blurred or (shift_px := self._recall(frame)) is None:
            return [], []
        view, turned = self.views[0], shift_px > 0
        background = view.pixels
        # What its arms cover or uncover is taken as it is, so that they leave no ghosts.
        for hidden in view.hidden, frame.arm_mask:
            if hidden is not None:
                cv2.copyTo(image, hidden, background)
        view.hidden = frame.arm_mask
        changed = (
            _differs_after_turn(image, background, shift_px)
            if turned
            else _differs(image, background, background)
        )
        if cv2.countNonZero(changed) > 0.45 * changed.size:  # the light changed, or the camera was moved
            background[:] = image
            return [], []
        kept = 0 if turned else math.exp(-frame.elapsed_s / _ABSORBED_S)
        self.changed, rates = changed, np.full_like(changed, round(255 * (1 - kept)))
        found, left = [], []
        for x, y, patch in patches.find_patches(changed):
            window = np.s_[y : y + patch.shape[0], x : x + patch.shape[1]]
            mask = patches.without_ground(patch, image[window]) if turned else patch
            mask = patches.moving_part(mask, quiet[window], _SETTLED_S / STEP_S)
            if not mask.any() or (turned and patches.has_shifted(mask, image[window], background, x, y)):
                rates[window] |= dilate(patch)
            elif patches.has_left(mask, image[window], background[window]):
                left.append(figure_of(mask, x, y, 0).box)
                rates[window] |= dilate(patch)
            elif figure := patches.object_in(mask, x, y, frame, heads):
                found.append(figure)
                rates[window] = (rates[window] | patch) & ~dilate(mask, 1 + turned)
        _absorb(background, image, rates)
        return found, left

    def share_changed(self, box: Box) -> float:
        """Of the middle of a box."""
        if self.changed is None:
            return 0.0
        left, top = (max(round(centre / 2 - box.width / 6), 0) for centre in box[:2])
        side = round(box.width / 3) + 1
        middle = self.changed[top : top + side, left : left + side]
        return int(middle.sum()) / side**2

    def stands_alone(self, figure: Figure) -> bool:
        """Whether a change is solid, and apart from others. A walker's legs and sleeves are neither."""
        column, row, width, height = (each / 2 for each in figure.box)
        if self.changed is None or height > 2.5 * width:
            return False
        inner, outer = (
            int(
                self.changed[
                    max(round(row - down), 0) : round(row + down),
                    max(round(column - across), 0) : round(column + across),
                ].sum()
            )
            for across, down in ((width / 2 + 1, height / 2 + 1), (0.8 * width + 3, height + 3))
        )
        return inner > 0.6 * cv2.countNonZero(figure.mask) and outer < 1.4 * inner

    def _count_quiet(self, frame: Frame) -> Pixels:
        before, self.before = self.before, frame.half
        if self.quiet is None or before is None or not frame.still:
            self.quiet = np.zeros(frame.half.shape[:2], np.uint8)
        else:
            _count(self.quiet, _differs(frame.half, before, before), round(frame.elapsed_s / STEP_S) or 1)
        return self.quiet

    def _recall(self, frame: Frame) -> float | None:
        """Turn the nearest view to this pose. Gives the pixels that it moved, or None for a new view."""
        turns, origin = [math.dist(view.pose, frame.pose) for view in self.views], frame.viewpoint.origin
        if min(turns, default=math.inf) > _SAME_VIEW:
            fresh = BackgroundView(
                frame.pose, frame.half_projection, origin, frame.half.copy(), frame.arm_mask
            )
            self.views = [fresh, *self.views[: _VIEWS - 1]]
            return None
        view, shift_px = self.views.pop(turns.index(min(turns))), min(turns) * frame.viewpoint.focal_px / 2
        if shift_px > 0.1:
            # The camera moves as the head turns, which shifts a wall at the usual distance.
            rays = np.linalg.inv(view.projection) + np.outer(view.origin - origin, (0, 0, 1 / _WALL_M))
            warp, turned = frame.half_projection @ rays, frame.half.copy()
            cv2.warpPerspective(
                view.pixels, warp, turned.shape[1::-1], turned, borderMode=cv2.BORDER_TRANSPARENT
            )
            hidden = (
                None
                if view.hidden is None
                else np.asarray(cv2.warpPerspective(view.hidden, warp, turned.shape[1::-1]), np.uint8)
            )
            view = BackgroundView(frame.pose, frame.half_projection, origin, turned, hidden)
        # A camera changes its exposure when something is held up to it.
        gains = ((frame.half[4::12, 4::12, 1] + 8.0) / (view.pixels[4::12, 4::12, 1] + 8.0)).ravel()
        gains.sort()
        if abs((gain := float(gains[len(gains) // 2])) - 1) > 0.015:
            view.pixels = np.asarray(cv2.convertScaleAbs(view.pixels, alpha=gain))
        self.views.insert(0, view)
        return shift_px if shift_px > 0.1 else 0.0


def _differs_after_turn(image: Pixels, background: Pixels, shift_px: float) -> Pixels:
    """Edges are then blurred and out of place, so each picture must lie outside the other's range nearby."""
    doubt = 1 + min(int(POSE_ERROR * shift_px), 2)
    one = _differs(image, erode(background, doubt), dilate(background, doubt))
    if cv2.countNonZero(one) < patches.LEAST_AREA:
        return one
    return one & dilate(one & _differs(background, erode(image, doubt), dilate(image, doubt)), doubt)


@kernel
def _differs(image: Pixels, low: Pixels, high: Pixels) -> Pixels:
    now, least, most = image.ravel(), low.ravel(), high.ravel()
    beyond = np.empty(len(now), np.uint8)
    for at in range(len(now)):  # apart from the next loop, so that it vectorises
        value = np.int16(now[at])
        beyond[at] = max(value - np.int16(most[at]), np.int16(least[at]) - value) > _CHANGE
    changed = np.empty(len(now) // 3, np.uint8)
    for at in range(len(changed)):
        changed[at] = beyond[3 * at] | beyond[3 * at + 1] | beyond[3 * at + 2]
    return changed.reshape(image.shape[:2])


@kernel
def _count(quiet: Pixels, changed: Pixels, steps: int) -> None:
    counts, changes = quiet.ravel(), changed.ravel()
    for at in range(len(counts)):
        counts[at] = 0 if changes[at] else min(counts[at] + steps, 255)


@kernel
def _absorb(background: Pixels, image: Pixels, rates: Pixels) -> None:
    old, new, each = background.ravel(), image.ravel(), rates.ravel()
    shares = np.empty(len(old), np.uint16)
    for at in range(len(each)):
        shares[3 * at] = shares[3 * at + 1] = shares[3 * at + 2] = each[at] + (each[at] >> 7)
    for at in range(len(old)):
        old[at] = (
            np.uint16(old[at] * np.uint16(256 - shares[at]) + new[at] * shares[at] + np.uint16(128)) >> 8
        )
