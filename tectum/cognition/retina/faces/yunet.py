"""YuNet (Wu, Peng and Yu, 2023) through OpenCV, run no larger and no oftener than the faces need."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tectum.arrays import Pixels
from tectum.cognition.percepts import Box
from tectum.cognition.retina.faces.finder import (
    FACE_LOG_ODDS,
    NO_FACE,
    Detection,
    Face,
    FaceFinder,
    FaceSearch,
)
from tectum.cognition.retina.faces.head import EYES_APART, HEIGHT, Head
from tectum.cognition.retina.pyramid import Pyramid, shrunk

_LEAST_CONFIDENCE = 0.45
_COARSEST_PX = 320  # the longer side of the picture in which near faces are sought
_CHECK_PX, _CHECK_HEAD_PX = 96, 40
_FRONTAL = 0.5
_BOX_HEIGHT = 1.25  # of its box, from brow to chin, in head widths. Unlike its width, a turn leaves that
_NOSE_AHEAD = 0.16  # of the eyes and the mouth's corners, in head widths


class YuNet(FaceFinder):
    name, threshold, steepness = "yunet", 0.72, 2.5

    def __init__(self, model: bytes, framer: FaceFinder) -> None:
        """`model` is the contents of the ONNX file. Where `framer` knows a face too, its box is taken.

        A person's category rests on how the face is framed, so every finder must frame it alike.
        """
        self._model, self._framer = np.frombuffer(model, np.uint8), framer
        self._networks: dict[tuple[int, int], cv2.FaceDetectorYN] = {}

    def find(self, image: Pixels) -> list[Face]:
        pyramid, faces = Pyramid(image), self._detect(image)
        found = self._framed(pyramid, [self._placed([face], pyramid.scale)[0] for face in faces])
        return [
            face._replace(box=each.head.box.scaled(pyramid.scale))
            for face, each in zip(faces, found, strict=True)
        ]

    def _detect(self, image: Pixels) -> list[Face]:
        size, log = (image.shape[1], len(image)), cv2.utils.logging
        if size not in self._networks:  # a network that changes its size allocates everything again
            self._networks = dict(list(self._networks.items())[-5:])
            level = log.setLogLevel(log.LOG_LEVEL_ERROR)  # OpenCV 5 warns of a default of its own
            self._networks[size] = cv2.FaceDetectorYN.create(
                "onnx", self._model, self._model[:0], size, _LEAST_CONFIDENCE
            )
            log.setLogLevel(level)
        rows = self._networks[size].detect(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1]
        return [] if rows is None else [_face(row) for row in rows.tolist() if row[3] >= 1]

    def search(self, pyramid: Pyramid, search: FaceSearch) -> list[Detection]:
        """Each doubling of the size costs four times as much, and is tried in half as many rounds."""
        rows, columns = pyramid.full.shape[:2]
        shrink = _COARSEST_PX / max(rows, columns)
        if search.far:
            shrink *= math.gcd(search.round, 8)
            if search.round % 2:
                return []
        shrink = min(shrink, 1)
        image = shrunk(pyramid.full, (max(round(rows * shrink), 1), round(columns * shrink)))
        found = self._placed(self._detect(image), image.shape[1] / pyramid.shape[1])
        # Motion must not vouch for its doubtful faces, which are mostly hands.
        least = max(search.least_log_odds, FACE_LOG_ODDS)
        new = [each.head for each in found if not any(map(each.head.overlaps, search.known))]
        return [each for each in self.check(pyramid, new) if each.log_odds > least]

    def check(self, pyramid: Pyramid, heads: Sequence[Head]) -> list[Detection]:
        return self._framed(pyramid, [self._check(pyramid, head) for head in heads])

    def _framed(self, pyramid: Pyramid, found: list[Detection]) -> list[Detection]:
        framings = found
        for _ in range(2 * bool(found)):  # each pass closes most of the gap
            framings = self._framer.check(pyramid, [each.head for each in framings])
        return [
            own._replace(head=other.head, mouth=other.head.offset_of(complex(*own.head.landmark(*own.mouth))))
            if min(own.log_odds, other.log_odds) > FACE_LOG_ODDS and abs(own.yaw) < _FRONTAL
            else own
            for own, other in zip(found, framings, strict=True)
        ]

    def _check(self, pyramid: Pyramid, head: Head) -> Detection:
        box = head.box.scaled(pyramid.scale)
        side = min(max(round(box.width * _CHECK_PX / _CHECK_HEAD_PX), 2), 2 * max(pyramid.full.shape))
        around = np.asarray(cv2.getRectSubPix(pyramid.full, (side, side), box[:2]), np.uint8)
        extent = side / pyramid.scale
        corner = complex(head.column - extent / 2, head.row - extent / 2)
        found = self._placed(self._detect(shrunk(around, (_CHECK_PX, _CHECK_PX))), _CHECK_PX / extent, corner)
        return next((each for each in found if head.overlaps(each.head)), Detection(head, NO_FACE))


def _face(row: list[float]) -> Face:
    """From a box, the eyes, the nose's tip, the mouth's corners and a score."""
    left, right, nose, *corners = (complex(*row[at : at + 2]) for at in range(4, 14, 2))
    eyes, mouth, width = (left + right) / 2, sum(corners) / 2, row[3] / _BOX_HEIGHT
    across = (mouth - eyes) / 1j / (abs(mouth - eyes) + 1e-9)
    aside = ((nose - (eyes + mouth) / 2) * across.conjugate()).real / (_NOSE_AHEAD * width)
    yaw = math.atan2(aside, abs(right - left) / (EYES_APART * width))
    box = Box(row[0] + row[2] / 2, row[1] + row[3] / 2, width, HEIGHT * width)
    pixels = [(each.real, each.imag) for each in (left, right, mouth)]
    return Face(box, (pixels[0], pixels[1]), pixels[2], min(row[14], 1.0), yaw)
