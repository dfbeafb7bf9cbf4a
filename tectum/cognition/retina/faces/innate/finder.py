"""Finding faces in one picture: the cascade proposes places, and the network judges and centres them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.cognition.retina.faces.finder import FACE_LOG_ODDS, Detection, Face, FaceFinder, FaceSearch
from tectum.cognition.retina.faces.head import (
    EYES_ABOVE,
    EYES_AHEAD,
    EYES_APART,
    HEAD_PX,
    MOUTH_AHEAD,
    MOUTH_BELOW,
    PATCH_PX,
    Head,
)
from tectum.cognition.retina.faces.innate import cascade, cnn
from tectum.cognition.retina.faces.innate.training import FaceDetectorWeights
from tectum.cognition.retina.pyramid import Pyramid, with_margin

_NEAR_SIZES = range(2, 13)  # thirds of an octave above the cascade's own head width
_PROPOSALS, _THOROUGH_PROPOSALS = 10, 32
_APART = 0.25  # in head widths, or log sizes, between proposals
_MARGIN = 8  # lets the window hang over the picture's edge


class InnateFaceFinder(FaceFinder):
    name, threshold = "innate", 1 / (1 + math.exp(-FACE_LOG_ODDS))

    def __init__(self, weights: FaceDetectorWeights) -> None:
        self._weights = weights

    def find(self, image: Pixels) -> list[Face]:
        pyramid, kept = Pyramid(image), list[Detection]()
        searches = (FaceSearch(far, turn, True, (), (), 0.0) for far in (False, True) for turn in (0, 1))
        found = [each for search in searches for each in self.search(pyramid, search)]
        for each in sorted(found, key=lambda each: -each.log_odds):
            if not any(each.head.overlaps(other.head) for other in kept):
                kept.append(each)
        return [_face(each, pyramid.scale) for each in kept]

    def search(self, pyramid: Pyramid, search: FaceSearch) -> list[Detection]:
        """Every other round tries the head sizes between the usual ones."""
        finer = int(3 * math.log2(pyramid.scale))
        sizes = range(-finer, _NEAR_SIZES.start) if search.far else _NEAR_SIZES
        most = (_THOROUGH_PROPOSALS if search.thorough else _PROPOSALS) * (1 + search.far * finer // 2)
        proposed = self._propose(pyramid, [size + search.round % 2 / 2 for size in sizes])
        places = [*search.hints, *map(Head._make, proposed[: 8 * most].tolist())]
        heads = np.array(_distinct(places[: 8 * most], search.known, most))
        if not len(heads):
            return []
        answers = cnn.judge(self._weights.cnn, _patches(pyramid, heads))
        likely = answers[:, 0] > search.least_log_odds - 2
        found = self._verify(pyramid, _centred(heads[likely], answers[likely])) if likely.any() else []
        found = [each for each in found if each.log_odds > search.least_log_odds]
        return sorted(found, key=lambda each: -each.log_odds)

    def check(self, pyramid: Pyramid, heads: Sequence[Head]) -> list[Detection]:
        return self._verify(pyramid, np.array(heads))

    def _propose(self, pyramid: Pyramid, sizes: Iterable[float]) -> Floats:
        """Rows of column, row, head width and roll, the likeliest first."""
        found = []
        for step_px in (2 ** (size / 3) for size in sizes):
            places = cascade.scan(self._weights.cascade, with_margin(pyramid.at_step(step_px), _MARGIN))
            rows = np.empty((len(places), 4))
            rows[:, :2] = (places[:, :2] + (0.5 - _MARGIN)) * step_px - 0.5
            rows[:, 2], rows[:, 3] = cascade.HEAD_PX * step_px, places[:, 2]
            found.append(rows)
        heads = np.concatenate(found)
        heads = heads[np.argsort(-heads[:, 3], kind="stable")]
        heads[:, 3] = 0
        return heads

    def _verify(self, pyramid: Pyramid, heads: Floats) -> list[Detection]:
        """What is at each place, which is moved onto the face there."""
        weights = self._weights
        answers, asymmetry = cnn.judge_both_ways(weights.cnn, _patches(pyramid, heads))
        yaws = np.zeros(len(heads)) if weights.yaw is None else asymmetry @ weights.yaw
        return [
            Detection(Head(*head), log_odds, yaw, (MOUTH_AHEAD * math.sin(yaw), MOUTH_BELOW))
            for head, log_odds, yaw in zip(
                _centred(heads, answers).tolist(), answers[:, 0].tolist(), yaws.tolist(), strict=True
            )
        ]


def _patches(pyramid: Pyramid, heads: Floats) -> Floats:
    return pyramid.patches(heads / [1, 1, HEAD_PX, 1], PATCH_PX)


def _centred(heads: Floats, answers: Floats) -> Floats:
    offsets = np.clip(answers[:, 1:], -3, 3) * cnn.UNITS
    shift = (offsets[:, 0] + 1j * offsets[:, 1]) * heads[:, 2] * np.exp(1j * heads[:, 3])
    moved = heads.copy()
    moved[:, 0] += shift.real
    moved[:, 1] += shift.imag
    moved[:, 2] *= np.exp(offsets[:, 2])
    moved[:, 3] = np.clip(heads[:, 3] + offsets[:, 3], -0.5, 0.5)
    return moved


def _face(found: Detection, scale: float) -> Face:
    box = found.head.box.scaled(scale)
    head, yaw = Head(*box[:3], found.head.roll), found.yaw
    left, right = (
        head.landmark(EYES_AHEAD * math.sin(yaw) + side * EYES_APART / 2 * math.cos(yaw), -EYES_ABOVE)
        for side in (-1, 1)
    )
    return Face(box, (left, right), head.landmark(*found.mouth), 1 / (1 + math.exp(-found.log_odds)), yaw)


def _distinct(heads: Sequence[Head], known: Sequence[Head], most: int) -> list[Head]:
    """The first heads that are clear of those known, and of each other."""
    kept: list[Head] = []
    for head in heads:
        if not any(head.overlaps(other) for other in known) and all(
            math.dist(head[:2], other[:2]) > _APART * head.width
            or abs(math.log(head.width / other.width)) > 1.5 * _APART
            for other in kept
        ):
            kept.append(head)
            if len(kept) == most:
                break
    return kept
