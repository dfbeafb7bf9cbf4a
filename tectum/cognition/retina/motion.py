"""What moves in the picture while the robot's head does not, apart from the people already followed."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.cognition.retina.faces.head import Head
from tectum.cognition.retina.frame import Frame
from tectum.cognition.retina.pyramid import Pyramid

_CELL_PX = 4
_SAME_SHOT = 0.7  # the least correlation of two pictures running
_CHANGE, _NOISIEST = 7, 3  # steps of log brightness
_COLOUR_CHANGE = 70  # levels of one channel: a thing may come that is as bright as its ground
_MEMORY_S = 0.4
_HEAD_WIDTHS_PX = (14.0, 20.0, 28.0, 40.0, 56.0)


@dataclass
class MotionMap:
    before: Pixels | None = None
    colours_before: Pixels | None = None
    activity: Floats | None = None  # for each cell, the share of recent pictures in which it changed

    def is_cut(self, pyramid: Pyramid) -> bool:
        """Whether a picture shows another shot than the last. A change of light leaves its pattern."""
        image = pyramid.at_step(_CELL_PX)
        if self.before is None or cv2.norm(image, self.before, cv2.NORM_L1) < _CHANGE * image.size:
            return False
        return float(cv2.matchTemplate(image, self.before, cv2.TM_CCOEFF_NORMED)[0, 0]) < _SAME_SHOT

    def watch(self, frame: Frame, heads: list[Head]) -> bool:
        """Take in a picture, and say whether anything changed in it."""
        image, before, colours_before = frame.pyramid.at_step(_CELL_PX), self.before, self.colours_before
        colours = cv2.resize(frame.pyramid.colour, None, fx=1 / 8, fy=1 / 8)
        self.before, self.colours_before = image, np.asarray(colours)
        if before is None or colours_before is None or not frame.still:
            self.activity = None
            return False
        difference = cv2.absdiff(image, before)
        noise = min(cv2.mean(difference)[0], _NOISIEST)
        changed = cv2.threshold(difference, max(_CHANGE, 7 * noise), 1, cv2.THRESH_BINARY)[1]
        recoloured = np.count_nonzero(cv2.absdiff(colours, colours_before) > _COLOUR_CHANGE) > 5
        for column, row, width, _ in heads:
            corners = [(column - 1.8 * width, row - 1.2 * width), (column + 1.8 * width, row + 5 * width)]
            first, second = ((round(x / _CELL_PX), round(y / _CELL_PX)) for x, y in corners)
            cv2.rectangle(changed, first, second, (0,), -1)
        count = cv2.countNonZero(changed)
        for column, row, radius in frame.arms:
            centre = round(column / _CELL_PX), round(row / _CELL_PX)
            if frame.clearance(column, row) > -1.5 * radius:
                cv2.circle(changed, centre, round(1.5 * radius / _CELL_PX), (0,), -1)
        if self.activity is None or 4 * count > changed.size:  # the light changed, or the camera was moved
            self.activity = np.zeros(image.shape, np.float32)
        else:
            cv2.accumulateWeighted(changed, self.activity, 1 - math.exp(-frame.elapsed_s / _MEMORY_S))
        return bool(count > 3 or recoloured)

    def at(self, head: Head) -> float:
        """From 0 to 1, how surely something moves within this head."""
        if self.activity is None:
            return 0.0
        column, row, width = (value / _CELL_PX for value in head[:3])
        rows = slice(max(round(row - 0.3 * width), 0), max(round(row + 0.6 * width), 0) + 1)
        columns = slice(max(round(column - 0.3 * width), 0), max(round(column + 0.3 * width), 0) + 1)
        return min(max(5 * float(self.activity[rows, columns].max(initial=0)) - 0.5, 0.0), 1.0)

    def moving_mouths(self) -> list[Head]:
        """Heads of several sizes whose mouth would be the busiest place, if any is busy."""
        if self.activity is not None:
            _, most, _, cell = cv2.minMaxLoc(self.activity)
            if most > 0.25:
                column, row = ((index + 0.5) * _CELL_PX for index in cell)
                return [Head(column, row - 0.4 * width, width, 0) for width in _HEAD_WIDTHS_PX]
        return []
