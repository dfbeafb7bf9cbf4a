"""One face, followed in the body frame."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.cognition.percepts import LONG_AGO_S, Candidate
from tectum.cognition.retina.config import RetinaConfig
from tectum.cognition.retina.faces.alignment import align, search_nearby, smooth_patch
from tectum.cognition.retina.faces.finder import Detection
from tectum.cognition.retina.faces.head import HEAD_PX, MOUTH_BELOW, Head, Pixel
from tectum.cognition.retina.faces.lips import FINER, Lips, lower_face
from tectum.cognition.retina.frame import POSE_ERROR, Frame

_SAME_LOOK, _CLOSE_LOOK = 0.7, 0.9  # correlations with the remembered look
_LOOK_S, _SWAY_S, _ANIMACY_S = 0.6, 0.7, 60.0  # time constants
_LIFELESS_S, _ALIVE = 0.5, 0.15
_WALKING_M_S = 0.12
_YAW_SHARE, _MOUTH_SHARE, _PROFILE = 0.7, 0.5, 0.75
_SWAY_WIDTHS = 0.04  # a smaller movement may be noise


def _colours_of(head: Head, frame: Frame) -> Floats:
    """The log colours of the hair, the face and the clothes, which outlast a turn."""
    picture, side = frame.pyramid.colour, max(round(head.width / 3), 1)
    parts = (cv2.getRectSubPix(picture, (side, side), head.landmark(0, down)) for down in (-0.6, 0.1, 1.4))
    return np.asarray(np.log(np.array([cv2.mean(each)[:3] for each in parts]) + 20))


@dataclass(eq=False)
class FaceTrack:
    identity: int
    log_odds: float  # the finder's answers, averaged
    animacy: float
    accepted: bool = False  # as a face; until then it is only watched
    is_known: bool = False  # it has been accepted at some time
    position: Floats = field(default_factory=lambda: np.zeros(3))
    velocity: Floats = field(default_factory=lambda: np.zeros(3))
    roll: float = 0.0
    look: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # its aligned patch, averaged
    step_px: float = 1.0  # that patch's spacing, which fixes its octave
    lips: Lips = field(default_factory=Lips)
    head: Head | None = None  # in the last picture, if seen there
    misplacement: Floats = field(default_factory=lambda: np.zeros(4))  # by the finder, averaged
    sway: Floats = field(default_factory=lambda: np.zeros(2))  # recent movement, in head widths
    turned: float = 0.0  # the robot's own recent turning
    yaw: float = 0.0
    mouth: Pixel = (0.0, MOUTH_BELOW)  # in head widths
    colours: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    still_s: float = LONG_AGO_S  # since it was seen to come
    unseen_s: float = 0.0
    empty_s: float = 0.0
    unchecked_s: float = 0.0
    watched_s: float = 0.0

    @property
    def may_be_alive(self) -> bool:
        """False for a poster, or for furniture that looks like a face, once it has been watched a while."""
        return self.watched_s < _LIFELESS_S or self.animacy > _ALIVE

    def expected(self, frame: Frame, config: RetinaConfig) -> Head | None:
        """Where it should appear, or None if out of view."""
        view = frame.viewpoint
        pixel = view.pixel_of(self.position)
        if pixel is None:
            return None
        distance = math.dist(self.position.tolist(), view.origin.tolist())
        width = config.head_width_m * frame.size_at_one_metre(*pixel) / distance
        return Head(*pixel, width, self.roll) if frame.clearance(*pixel) > 0.15 * width else None

    def _axes(self, frame: Frame, config: RetinaConfig) -> Floats:
        """Columns: a patch pixel to the right, one down, and the ray to a patch that faces the camera."""
        x, y, z = (self.position - frame.viewpoint.origin).tolist()
        level, distance = math.hypot(x, y) + 1e-9, math.hypot(x, y, z)
        right, down = (y / level, -x / level, 0.0), (x * z / level, y * z / level, -level)
        pixel_m = config.head_width_m / HEAD_PX
        cos, sin = pixel_m * math.cos(self.roll), pixel_m * math.sin(self.roll)
        return np.array(
            [
                [cos * aside + sin * below / distance, cos * below / distance - sin * aside, ahead]
                for aside, below, ahead in zip(right, down, (x, y, z), strict=True)
            ]
        )

    def _source(self, frame: Frame, axes: Floats, finer: float = 1) -> tuple[Pixels, Floats]:
        image, to_octave = frame.pyramid.source(self.step_px / finer)
        return image, to_octave @ frame.projection @ axes

    def place(self, found: Detection, frame: Frame, config: RetinaConfig) -> None:
        """Start afresh from where the finder says that the face is."""
        self.yaw, self.mouth = found.yaw, found.mouth
        self._settle(found.head, frame, config)
        self.lips.interrupt()

    def _lower_face(self, frame: Frame, axes: Floats) -> Floats:
        return lower_face(*self._source(frame, axes, FINER), self.mouth)

    def _settle(self, head: Head, frame: Frame, config: RetinaConfig) -> None:
        column, row, width, self.roll = head
        distance = config.head_width_m * frame.size_at_one_metre(column, row) / width
        self.position = frame.viewpoint.point_at(column, row, distance)
        self.step_px = width / HEAD_PX
        self.look = smooth_patch(*self._source(frame, self._axes(frame, config)))
        self.head, self.misplacement = head, np.zeros(4)
        self.unseen_s = self.empty_s = 0.0
        self.colours += (0.3 if self.is_known else 1) * (_colours_of(head, frame) - self.colours)

    def follow(self, frame: Frame, config: RetinaConfig) -> Head | None:
        """Look for it in this picture, setting `head` if found. Returns where it is or should be."""
        elapsed_s, was_seen = frame.elapsed_s, self.head
        before = self.position
        self.position = before + self.velocity * elapsed_s
        self.head, self.unchecked_s = None, self.unchecked_s + elapsed_s
        if expected := self.expected(frame, config):
            axes = self._axes(frame, config)
            image, warp = self._source(frame, axes)
            shift, patch, likeness = align(image, warp, self.look)
            if likeness < _CLOSE_LOOK:
                jump = search_nearby(image, warp, self.look)
                further, other, better = align(image, warp @ jump, self.look)
                if better > likeness:
                    shift, patch, likeness = jump @ further, other, better
                self.unchecked_s += config.recheck_s / 3
            growth = math.hypot(shift[0, 0], shift[1, 0])
            if likeness > (_SAME_LOOK if was_seen else _CLOSE_LOOK) and 0.8 < growth < 1.25:
                self.position = frame.viewpoint.origin + axes @ shift[:, 2] / growth
                self.roll = min(max(self.roll + math.atan2(shift[1, 0], shift[0, 0]), -0.6), 0.6)
                self.head = self.expected(frame, config)
        if self.head is None:
            self.velocity = self.velocity * math.exp(-elapsed_s / _LOOK_S)
            return expected
        self.unseen_s = self.empty_s = 0.0
        self.look += (1 - math.exp(-elapsed_s / _LOOK_S)) * (patch - self.look)
        if not was_seen or frame.blurred:
            self.lips.interrupt()
        if frame.clearance(*self.head.mouth) > 0.3 * self.head.width:
            scale = frame.pyramid.scale
            slip = min(math.dist((was_seen or self.head)[:2], self.head[:2]) / 0.5 * scale, 1) / max(
                self.step_px * scale, 1
            )
            mouth = self._lower_face(frame, axes @ shift)
            self.lips.watch(mouth, elapsed_s, slip, config.speech_change)
        else:
            self.lips.interrupt()
        if was_seen and not frame.blurred:
            self._watch(axes[:, :2], self.position - before, frame, config)
        return self.head

    def _watch(self, axes: Floats, moved: Floats, frame: Frame, config: RetinaConfig) -> None:
        """Measure what it does by itself, in two pictures running."""
        elapsed_s = frame.elapsed_s
        self.watched_s += elapsed_s
        sideways = moved @ axes * (HEAD_PX / config.head_width_m**2)  # in head widths; depth is too noisy
        pace = axes @ sideways * (HEAD_PX / elapsed_s)
        self.velocity = self.velocity + min(elapsed_s / 0.15, 1) * (pace - self.velocity)
        if math.hypot(*self.velocity.tolist()) > _WALKING_M_S:
            self.still_s = LONG_AGO_S  # it did not come, but is passing by
        kept = math.exp(-elapsed_s / _SWAY_S)
        self.sway, self.turned = kept * self.sway + sideways, kept * self.turned + frame.turn
        doubt = POSE_ERROR * self.turned * frame.viewpoint.focal_px / (self.step_px * HEAD_PX)
        swaying = math.hypot(*self.sway.tolist()) / (_SWAY_WIDTHS + doubt) - 1
        alive = min(max(swaying, 2 * (self.lips.motion or 0.0) - 0.6, 0.0), 1.0)
        self.animacy += (1 - self.animacy) * (1 - math.exp(-alive * elapsed_s / 0.25))
        fading_s = min(1 + self.watched_s**2, _ANIMACY_S)  # first impressions do not last
        self.animacy *= math.exp(-elapsed_s / fading_s)

    def take_check(self, found: Detection, frame: Frame, config: RetinaConfig) -> None:
        """Take the finder's answer. The track moves only when the answers agree that it has slipped."""
        assert self.head is not None
        (head, log_odds, yaw, mouth), self.unchecked_s = found, 0.0
        if self.animacy > 0.5 and self.watched_s > 2:  # a person may look away for a few seconds
            self.log_odds += 0.2 * (max(log_odds, -3.0) - self.log_odds)
        else:
            self.log_odds += 0.4 * (log_odds - self.log_odds)
        if log_odds < 0:
            return
        self.yaw += _YAW_SHARE * (yaw - self.yaw) * (not frame.blurred)
        scale = np.array([self.head.width, self.head.width, self.head.width, 1.0])
        self.misplacement += 0.4 * (np.subtract(head, self.head) / scale - self.misplacement)
        outgrown = not 0.75 < self.head.width / (self.step_px * HEAD_PX) < 1.4
        seen, known = complex(*head.landmark(*mouth)), complex(*self.head.landmark(*self.mouth))
        if outgrown or (np.abs(self.misplacement) > (0.05, 0.05, 0.07, 0.12)).any():
            self._settle(Head(*(self.misplacement * scale + self.head).tolist()), frame, config)
        self.mouth = self.head.offset_of(known + _MOUTH_SHARE * (seen - known))
        self.lips.recut(self._lower_face(frame, self._axes(frame, config)))

    def evidence(self, config: RetinaConfig) -> float:
        """How far its looks and its motion together exceed what a face needs."""
        return self.log_odds + self.animacy * config.motion_log_odds - config.face_log_odds

    def candidate(self, config: RetinaConfig, fresh: bool, clear: bool) -> Candidate:
        head, measured = self.head, fresh and self.head is not None
        return Candidate(
            identity=self.identity,
            position=self.position.copy(),
            box=head.box if head else None,
            unseen_s=self.unseen_s,
            watched_s=self.watched_s,
            face=0.75 + 0.25 * math.tanh(self.evidence(config) / 3),
            salience=0.5,
            animacy=self.animacy,
            yaw=self.yaw,
            lip_motion=self.lips.motion if measured else None,
            mouth_opening=self.lips.opening if measured else None,
            articulation=self.lips.articulation if measured else None,
            mouth_hidden=self.lips.covered or abs(self.yaw) > _PROFILE,
            still_s=self.still_s,
            clear=clear and self.log_odds > config.face_log_odds - 1,
        )
