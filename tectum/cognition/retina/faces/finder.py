"""The seam between finding faces and following them."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from tectum.arrays import Pixels
from tectum.cognition.percepts import Box
from tectum.cognition.retina.faces.head import EYES_ABOVE, EYES_AHEAD, MOUTH_BELOW, Head, Pixel
from tectum.cognition.retina.pyramid import Pyramid
from tectum.errors import TectumError

FACE_LOG_ODDS = 2.7  # of a detection at its finder's threshold
NO_FACE = -10.0


class Face(NamedTuple):
    """One face in one picture. Landmarks are a column and a row."""

    box: Box  # from ear to ear, and from the crown to the chin
    eyes: tuple[Pixel, Pixel]  # the one on the picture's left first
    mouth: Pixel
    confidence: float  # 0 to 1
    yaw: float = 0.0  # roughly how far it is turned to the picture's right, in radians


class Detection(NamedTuple):
    head: Head
    log_odds: float
    yaw: float = 0.0
    mouth: Pixel = (0.0, MOUTH_BELOW)  # to the right of the head's centre and below it, in head widths


class FaceSearch(NamedTuple):
    """What the retina has time for in this picture. A finder may do more."""

    far: bool  # the smallest heads, or else the others
    round: int  # counts the searches of all sizes
    thorough: bool
    known: Sequence[Head]  # need not be found again
    hints: Sequence[Head]  # places where something moves
    least_log_odds: float


class FaceFinder(ABC):
    """Subclass this to find faces in another way: write `find`, and give the class as a plug-in."""

    threshold = 0.5  # the confidence at which a still thing is taken for a face
    steepness = 1.0  # the log odds of a face that each logit of its confidence is worth
    _latest: tuple[Pyramid, list[Detection]] | None = None

    @property
    def name(self) -> str:
        """What outputs call it."""
        return type(self).__name__

    @abstractmethod
    def find(self, image: Pixels) -> Sequence[Face]:
        """The faces in an RGB picture. Give doubtful ones too: motion may confirm them."""

    def search(self, pyramid: Pyramid, search: FaceSearch) -> list[Detection]:
        """New faces, the likeliest first. Override this and `check` if less than a whole `find` will do."""
        return [each for each in self._detections(pyramid) if each.log_odds > search.least_log_odds]

    def check(self, pyramid: Pyramid, heads: Sequence[Head]) -> list[Detection]:
        """For each place where a face is expected, what is there."""
        found = self._detections(pyramid)
        return [
            next((each for each in found if head.overlaps(each.head)), Detection(head, NO_FACE))
            for head in heads
        ]

    def _detections(self, pyramid: Pyramid) -> list[Detection]:
        if self._latest is None or self._latest[0] is not pyramid:
            self._latest = pyramid, self._placed(self.find(pyramid.full), pyramid.scale)
        return self._latest[1]

    def _placed(self, faces: Sequence[Face], scale: float, corner: complex = -0.5 - 0.5j) -> list[Detection]:
        """Faces from a picture that is `scale` times the retina's, and whose top left corner lies there."""
        found = (self._detection(face, scale, corner) for face in faces)
        return sorted(found, key=lambda each: -each.log_odds)

    def _detection(self, face: Face, scale: float, corner: complex) -> Detection:
        left, right, mouth = (corner + complex(x + 0.5, y + 0.5) / scale for x, y in (*face.eyes, face.mouth))
        eyes, width, yaw = (left + right) / 2, float(face.box.width) / scale, float(face.yaw)
        if not (0 <= face.confidence <= 1 and width > 0 and math.isfinite(abs(mouth - eyes) + width + yaw)):
            raise TectumError(f"the face finder {self.name} gave {face}, which is no face")
        roll = cmath.phase(right - left) * math.cos(yaw) ** 2  # in profile, the eyes tell nothing of it
        across = cmath.rect(width, roll)
        centre = eyes + (mouth - eyes) * EYES_ABOVE / (EYES_ABOVE + MOUTH_BELOW)
        centre -= EYES_AHEAD * math.sin(yaw) * across
        log_odds = FACE_LOG_ODDS + self.steepness * (_logit(face.confidence) - _logit(self.threshold))
        head = Head(centre.real, centre.imag, width, roll)
        return Detection(head, log_odds, yaw, head.offset_of(mouth))


def _logit(probability: float) -> float:
    return math.log((probability + 1e-4) / (1 - probability + 1e-4))
