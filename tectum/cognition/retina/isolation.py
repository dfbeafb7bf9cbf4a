"""Finding the thing in the middle of a lone picture, where no motion shows its outline."""

import math

import cv2
import numpy as np

from tectum.arrays import Pixels
from tectum.cognition.percepts import Box, Candidate, Candidates
from tectum.cognition.retina.faces.finder import FaceFinder

_SIDE_PX, _GREY = 64, 128


def middle_things(picture: Pixels, finder: FaceFinder) -> Candidates:
    """Readings of an RGB or RGBA picture: the face in its middle, or else outlines of several sizes."""
    rows, columns = picture.shape[:2]
    colour, middle = np.ascontiguousarray(picture[..., :3]), ((columns - 1) / 2, (rows - 1) / 2)
    shown = (
        np.where(picture[..., 3:] > 127, colour, _GREY).astype(np.uint8) if picture.shape[2] == 4 else colour
    )
    for face in finder.find(shown):
        if face.confidence >= finder.threshold and math.dist(face.box[:2], middle) < face.box.height:
            return (Candidate(0, np.zeros(3), face.box, face=1.0),)
    if picture.shape[2] == 4 and picture[..., 3].min() < 128:
        masks = [255 * (picture[..., 3] > 127).astype(np.uint8)]
    else:
        masks = [_cut_out(colour, max(rows, columns) * 0.7**zoom) for zoom in range(5)]
    readings = []
    for mask in masks:
        x, y, width, height = cv2.boundingRect(mask)
        if width:
            box = Box(x + (width - 1) / 2, y + (height - 1) / 2, width, height)
            readings.append(Candidate(0, np.zeros(3), box, figure=mask[y : y + height, x : x + width]))
    return tuple(readings)


def _cut_out(picture: Pixels, side: float) -> Pixels:
    """GrabCut (Rother and others, 2004) in the middle square of this side, whose rim is taken for ground."""
    rows, columns = picture.shape[:2]
    width, height = (max(min(round(side), whole), 1) for whole in (columns, rows))
    window = np.s_[
        (rows - height) // 2 : (rows + height) // 2, (columns - width) // 2 : (columns + width) // 2
    ]
    small = cv2.resize(picture[window], (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_AREA)
    labels, mask = np.zeros(small.shape[:2], np.uint8), np.zeros((rows, columns), np.uint8)
    cv2.setRNGSeed(0)
    cv2.grabCut(
        small,
        labels,
        (2, 2, _SIDE_PX - 4, _SIDE_PX - 4),
        np.zeros((1, 65)),
        np.zeros((1, 65)),
        2,
        cv2.GC_INIT_WITH_RECT,
    )
    _, parts = cv2.connectedComponents(labels & 1)
    centre = parts[_SIDE_PX // 3 : -_SIDE_PX // 3, _SIDE_PX // 3 : -_SIDE_PX // 3]
    if centre.any():
        own = 255 * (parts == np.bincount(centre[centre > 0]).argmax()).astype(np.uint8)
        mask[window] = 255 * (cv2.resize(own, (width, height)) > 127)
    return mask
