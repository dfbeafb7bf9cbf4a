"""One object, followed in the body frame by the colours at a few of its points."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels, kernel
from tectum.cognition.percepts import LONG_AGO_S, Box, Candidate
from tectum.cognition.retina.frame import POSE_ERROR, Frame
from tectum.cognition.retina.objects.figure import Figure
from tectum.cognition.retina.objects.parallax import Parallax

_POINTS = 32
_OTHER_COLOUR = 40.0  # levels of one channel
_SAME_LOOK = 0.45  # the share of its points that may have another colour
_JITTER_PX = 1.2  # a box that differs by less stays as it was
_MOVED_PX = 4.0
_SHIFTED_S, _GIVING_UP = 0.3, math.radians(30)


@dataclass(eq=False)
class ObjectTrack:
    identity: int
    position: Floats = field(default_factory=lambda: np.zeros(3))
    size: tuple[float, float] = (0.0, 0.0)  # width and height, over its distance
    mask: Pixels = field(default_factory=lambda: np.zeros((1, 1), np.uint8))
    points: Floats = field(default_factory=lambda: np.zeros((0, 5)))  # place in the box, from -0.5; colour
    salience: float = 0.0
    resembles: int | None = None
    shown: bool = False  # its outline comes from its motion
    box: Box | None = None  # in the last picture, if seen there
    outlined: bool = False  # its mask was found in the last picture, or it has not changed since
    rest: Floats | None = None  # where it was when it last moved
    turned: float = 0.0  # the robot's own turning since then
    still_s: float = LONG_AGO_S
    unseen_s: float = 0.0
    empty_s: float = 0.0
    watched_s: float = 0.0
    outline: Parallax | None = None  # as it stood before the head turned
    distance_m: float | None = None  # from the camera, once parallax has told
    ranged: bool = False  # the head has turned far enough for that, and its outline has fitted
    ranging: float = 0.0  # the turning that has gone into that
    steady_s: float = LONG_AGO_S  # since the head turned

    @property
    def may_have_shifted(self) -> bool:
        """A turn moves a near thing out of the place where it is expected."""
        return self.steady_s < _SHIFTED_S and bool(self.outline or self.distance_m)

    def has_outline(self, box: Box, frame: Frame) -> bool:
        own = self.box or self.expected(frame)
        return own is not None and max(abs(old - new) for old, new in zip(own, box, strict=True)) <= _MOVED_PX

    def has_colour(self, colour: Floats) -> bool:
        return bool((abs(self.points[:, 2:] - colour).max(axis=1) < _OTHER_COLOUR).sum() > _POINTS / 4)

    def expected(self, frame: Frame) -> Box | None:
        pixel = frame.viewpoint.pixel_of(self.position)
        if pixel is None or frame.clearance(*pixel) < 0:
            return None
        scale = frame.size_at_one_metre(*pixel)
        return Box(*pixel, self.size[0] * scale, self.size[1] * scale)

    def follow(self, frame: Frame) -> bool:
        """Look for it in this picture, setting `box` if found. True if it has just gone from its place."""
        was_seen, self.box = self.box is not None, None
        self.turned += frame.turn
        self.steady_s = self.steady_s + frame.elapsed_s if frame.still else 0.0
        self.range(frame)
        if not (box := self.expected(frame)):
            return False
        reach = 3 if was_seen and not frame.blurred else 6
        right, down, misfit = _best_shift(frame.half, self.points, *box, reach)
        if misfit > _SAME_LOOK:
            doubtful = frame.cuts(box) or self.may_have_shifted
            self.empty_s += frame.elapsed_s * (not frame.blurred) * (0.2 if doubtful else 1)
            return was_seen
        self.outlined &= misfit < _SAME_LOOK / 2
        self.box, self.unseen_s, self.empty_s = (
            box._replace(column=box.column + right, row=box.row + down),
            0.0,
            0.0,
        )
        self.watched_s += frame.elapsed_s
        if (right or down) and not frame.blurred:
            self.position = frame.viewpoint.point_at(
                *self.box[:2], math.dist(self.position, frame.viewpoint.origin)
            )
        return False

    def range(self, frame: Frame) -> None:
        """Put it at the distance that parallax shows, if the head has turned since it was outlined."""
        if not (outline := self.outline):
            return
        found = outline.distance(frame)
        self.ranging += min(frame.turn, _GIVING_UP / 10) * (self.steady_s == 0 and self.unseen_s < _SHIFTED_S)
        self.ranged |= outline.told or self.ranging > _GIVING_UP
        if found:
            self.position = outline.eye + found * outline.centre
            self.rest = None if self.rest is None else self.position
            self.distance_m = math.dist(self.position, frame.viewpoint.origin)
            self.size = (outline.size[0] * found / self.distance_m, outline.size[1] * found / self.distance_m)

    def take(self, figure: Figure, frame: Frame, distance_m: float) -> None:
        """Start afresh from an outline that was found in this picture."""
        box = figure.box
        if (
            self.box is None
            or max(abs(old - new) for old, new in zip(self.box, box, strict=True)) >= _JITTER_PX
        ):
            scale = frame.size_at_one_metre(box.column, box.row)
            self.position = frame.viewpoint.point_at(box.column, box.row, self.distance_m or distance_m)
            self.box, self.size = box, (box.width / scale, box.height / scale)
        self.mask, self.points = figure.mask, _sample(figure, frame.half)
        if frame.still or not self.outline:
            self.outline = Parallax.of(figure, frame, self.size, self.distance_m or distance_m)
        self.salience, self.resembles, self.outlined = (
            figure.salience,
            figure.resembles,
            figure.resembles is None,
        )
        self.unseen_s = self.empty_s = 0.0

    def outline_again(self, figure: Figure, frame: Frame, distance_m: float) -> None:
        """A change shows only what differs from the ground, and a colour shows the very edge."""
        if frame.still and not self.ranged:
            self.outline = Parallax.of(figure, frame, self.size, self.distance_m or distance_m)

    def is_replaced_by(self, figure: Figure, frame: Frame) -> bool:
        """A still object keeps its outline: if that changes, something else has come in its place."""
        box = self.box or self.expected(frame)
        moved = max(abs(old - new) for old, new in zip(box or figure.box, figure.box, strict=True))
        return self.still_s > 1 and moved > _MOVED_PX and not (self.box and self.shown and self.outlined)

    def keeps_outline(self, figure: Figure, frame: Frame) -> bool:
        """One that still fits is better than what a change shows across a turn of the head."""
        if not (self.box and self.shown and self.turned * frame.viewpoint.focal_px > _MOVED_PX):
            return False
        return self.outlined or figure.box.width * figure.box.height < 0.7 * self.box.width * self.box.height

    def note_motion(self, frame: Frame) -> None:
        """Call when it differs from the background: it has just come, or it may be moving."""
        moved = (
            math.inf
            if self.rest is None
            else math.dist(self.rest, self.position) / math.hypot(*self.position)
        )
        if moved > _MOVED_PX / frame.viewpoint.focal_px + POSE_ERROR * self.turned:
            if self.rest is not None:
                self.outline = None  # its own motion would pass for parallax
            self.rest, self.turned, self.still_s = self.position, 0.0, 0.0
        self.shown = True

    def candidate(self, clear: bool) -> Candidate:
        return Candidate(
            self.identity,
            self.position.copy(),
            self.box,
            self.unseen_s,
            self.watched_s,
            salience=self.salience,
            still_s=self.still_s,
            figure=self.mask,
            clear=clear and self.outlined,
            resembles=self.resembles,
            unranged=not self.ranged and self.outline is not None,
        )


def colour_of(figure: Figure, half: Pixels) -> Floats:
    """That of its middle point by brightness."""
    colours = _sample(figure, half)[:, 2:]
    return np.asarray(colours[colours.sum(axis=1).argsort()[_POINTS // 2]])


def _sample(figure: Figure, half: Pixels) -> Floats:
    """Points that are spread over the figure, clear of its edge if it is thick enough."""
    box, mask = figure.box, figure.mask
    inner = cv2.erode(mask, np.ones((3, 3), np.uint8), borderValue=(0,))
    rows, columns = np.nonzero(inner if cv2.countNonZero(inner) >= 8 else mask)
    chosen = (np.arange(_POINTS) * 0.618 % 1 * len(rows)).astype(int)
    points = np.empty((_POINTS, 5))
    points[:, 0], points[:, 1] = (
        (columns[chosen] + 0.5) / mask.shape[1] - 0.5,
        (rows[chosen] + 0.5) / len(mask) - 0.5,
    )
    x, y = ((box[:2] + points[:, :2] * box[2:] + 0.5) / 2).astype(int).T
    points[:, 2:] = half[y.clip(0, len(half) - 1), x.clip(0, half.shape[1] - 1)]
    return points


@kernel
def _best_shift(
    half: Pixels, points: Floats, column: float, row: float, width: float, height: float, reach: int
) -> tuple[float, float, float]:
    """The least shift, in pixels, at which most points have their colours; and the share that do not."""
    best, least, misfit = (0.0, 0.0), 1e9, 1.0
    for index in range((2 * reach + 1) ** 2):
        down, right = divmod((index + 2 * reach * (reach + 1)) % (2 * reach + 1) ** 2, 2 * reach + 1)
        down, right, total, count = down - reach, right - reach, 0.0, 1e-6
        for point in points:
            x, y = (column + point[0] * width + 0.5) / 2 + right, (row + point[1] * height + 0.5) / 2 + down
            if 0 <= x < half.shape[1] and 0 <= y < half.shape[0]:
                gap = 0.0
                for channel in range(3):
                    gap = max(gap, abs(half[int(y), int(x), channel] - point[2 + channel]))
                total, count = total + min(gap / _OTHER_COLOUR, 1.0) ** 2, count + 1
        share = (total + 1e-6) / count
        if index == 0 and share < 0.08:  # it has not moved
            return 0.0, 0.0, share
        cost = share + 0.025 * math.hypot(right, down)
        if cost < least:
            best, least, misfit = (2.0 * right, 2.0 * down), cost, share
    return best[0], best[1], misfit
