"""How a head is placed in a picture. Finders, tracks and lips all go by these proportions."""

import cmath
import math
from typing import NamedTuple

from tectum.cognition.percepts import Box

# In head widths, from a centre that is midway between the eyes and the nose's tip.
EYES_ABOVE, EYES_APART, MOUTH_BELOW, HEIGHT = 0.065, 0.4, 0.42, 1.35
# A turn shows that the centre lies before the skull's, and the eyes and mouth before the centre.
AHEAD, EYES_AHEAD, MOUTH_AHEAD = 0.3, 0.2, 0.26
PATCH_PX, HEAD_PX = 28, 16  # the side of a patch that is cut around a head, and the head's width in it

Pixel = tuple[float, float]  # column and row


class Head(NamedTuple):
    column: float
    row: float
    width: float
    roll: float

    def landmark(self, right: float, down: float) -> Pixel:
        """The pixel that lies so many head widths from the centre."""
        cos, sin = self.width * math.cos(self.roll), self.width * math.sin(self.roll)
        return self.column + right * cos - down * sin, self.row + right * sin + down * cos

    def offset_of(self, pixel: complex) -> Pixel:
        """The reverse of `landmark`."""
        offset = (pixel - complex(self.column, self.row)) / cmath.rect(self.width, self.roll)
        return offset.real, offset.imag

    @property
    def mouth(self) -> Pixel:
        return self.landmark(0, MOUTH_BELOW)

    @property
    def box(self) -> Box:
        return Box(self.column, self.row, self.width, HEIGHT * self.width)

    def covers(self, column: float, row: float) -> bool:
        return math.hypot(column - self.column, (row - self.row) / 1.4) < 0.6 * self.width

    def person_covers(self, column: float, row: float) -> bool:
        """Whether a pixel lies on this head or on the body below it."""
        aside, below = abs(column - self.column) / self.width, (row - self.row) / self.width
        return -1.1 < below < 4.5 and aside < (0.8 if below < 0.6 else 1.6)

    def owns(self, box: Box) -> bool:
        """Whether an object is only this person's face, hair or clothes. What they hold up is compact."""
        compact = min(box[2:]) > 0.45 * max(*box[2:], self.width) and max(box[2:]) < 2.6 * self.width
        return self.covers(*box[:2]) or (self.person_covers(*box[:2]) and not compact)

    def overlaps(self, other: "Head") -> bool:
        apart = math.hypot(self.column - other.column, (self.row - other.row) / 1.3)
        return apart < 0.6 * max(self.width, other.width)
