"""Finding objects in one picture: patches of one colour that differ from what lies all around them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tectum.arrays import Floats, Ints, Pixels, kernel
from tectum.cognition.percepts import Box
from tectum.cognition.retina.objects.figure import Figure, dilate
from tectum.cognition.retina.pyramid import with_margin

_STEP, _RANGE = 7, 30  # grey levels that a region may vary by: from pixel to pixel, and from its seed
_HUE_RANGE = 0.14  # a vivid region keeps its shares of red, green and blue this closely, however shaded
_MIN_AREA = 14
_RIM = 3  # pixels from a region to its ground, past the blend of the two; the picture is padded by as much
_MAX_REGIONS = 256
_CLEAR_CONTRAST = 30.0


class _Region(NamedTuple):
    figure: Figure
    colour: Floats
    ground: Floats  # the colour around it


@kernel
def _grow(pixels: Pixels, labels: Ints, queue: Ints, columns: int, seed: int) -> int:
    """Label the region around a seed with that seed, list its pixels in the queue, and count them."""
    red, green, blue = np.int64(pixels[seed, 0]), np.int64(pixels[seed, 1]), np.int64(pixels[seed, 2])
    brightest, total = max(red, green, blue), red + green + blue
    vivid = brightest > 50 and 5 * min(red, green, blue) < 2 * brightest
    labels[seed], queue[0] = seed, seed
    done, count = 0, 1
    while done < count:
        at = np.uint32(queue[done])
        done += 1
        for offset in (1, -1, columns, -columns):
            near = np.uint32(at + offset)
            if labels[near] >= 0:
                continue
            one, two, three = np.int64(pixels[near, 0]), np.int64(pixels[near, 1]), np.int64(pixels[near, 2])
            step = max(abs(one - pixels[at, 0]), abs(two - pixels[at, 1]), abs(three - pixels[at, 2]))
            joins = step <= _STEP and max(abs(one - red), abs(two - green), abs(three - blue)) <= _RANGE
            if vivid and not joins:
                own = one + two + three
                hue = max(abs(one * total - red * own), abs(two * total - green * own))
                hue = max(hue, abs(three * total - blue * own))
                joins = hue < _HUE_RANGE * own * total and 3 * own > total
            if joins:
                labels[near], queue[count] = seed, near
                count += 1
    return count


@kernel
def _segments(pixels: Pixels, labels: Ints, columns: int) -> Floats:
    """Rows of left, top, right, bottom, area, seed, colour, ground, outline and ground²."""
    found = np.zeros((_MAX_REGIONS, 14))
    queue = np.empty(len(pixels), np.int32)
    kept = 0
    for seed in range(len(pixels)):
        if labels[seed] >= 0 or kept == _MAX_REGIONS:
            continue
        rough = 0
        for offset in (1, -1, columns, -columns):  # a seed on an edge would have a blend of two colours
            for channel in range(3):
                rough = max(rough, abs(np.int64(pixels[seed, channel]) - pixels[seed + offset, channel]))
        if rough > 3 * _STEP:
            continue
        area = _grow(pixels, labels, queue, columns, seed)
        if area < _MIN_AREA or 4 * area > len(pixels):
            continue
        out = found[kept]
        kept += 1
        out[0], out[1], out[4], out[5] = columns, len(pixels), area, seed
        for index in range(area):
            row, column = divmod(queue[index], columns)
            out[0], out[1] = min(out[0], column), min(out[1], row)
            out[2], out[3] = max(out[2], column), max(out[3], row)
            for channel in range(3):
                out[6 + channel] += pixels[queue[index], channel] / area
        rim = 0
        for index in range(area):
            at = queue[index]
            for offset in (1, -1, columns, -columns):
                if labels[at + _RIM * offset] != seed and labels[at + offset] != seed:
                    rim += 1
                    contrast = 0.0
                    for channel in range(3):
                        beyond = np.float64(pixels[at + _RIM * offset, channel])
                        contrast = max(contrast, abs(beyond - out[6 + channel]))
                        out[9 + channel] += beyond
                        out[13] += beyond * beyond
                    out[12] += min(contrast / _CLEAR_CONTRAST, 1.0) ** 2
        for item in range(9, 14):
            out[item] /= max(rim, 1)
    return found[:kept]


def _sharpened(
    image: Pixels, own: Pixels, left: int, top: int, colour: Floats, ground: Floats
) -> tuple[Box, Pixels]:
    """The box and mask at full resolution, with the pixels near the coarse region that have its colour.

    `own` is the region at half size, and its corner lies there in the picture at half size.
    """
    margin = 1 + max(own.shape) // 12  # sharp corners reach past the coarse region
    coarse = cv2.resize(np.pad(own, margin), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    column, row = 2 * (left - margin), 2 * (top - margin)
    around = image[max(row, 0) : row + len(coarse), max(column, 0) : column + coarse.shape[1]]
    column, row, coarse = max(column, 0), max(row, 0), coarse[max(-row, 0) :, max(-column, 0) :]
    inside = np.asarray(coarse[: len(around), : around.shape[1]], np.uint8)
    reach = min(0.45 * float(np.abs(colour - ground).max()), 1.5 * _RANGE)
    alike = np.asarray(cv2.inRange(around, colour - reach, colour + reach), np.uint8)
    mask = inside | (alike & dilate(inside, 2 * margin + 1))
    x, y, width, height = cv2.boundingRect(mask)
    box = Box(column + x + (width - 1) / 2, row + y + (height - 1) / 2, float(width), float(height))
    return box, np.ascontiguousarray(mask[y : y + height, x : x + width], np.uint8)


def find_regions(half: Pixels, image: Pixels, min_salience: float, most: int) -> list[Figure]:
    """The most salient regions, given the picture at half size and at full size."""
    padded = with_margin(half, _RIM)
    rows, columns = padded.shape[:2]
    labels = np.full((rows, columns), rows * columns, np.int32)
    labels[_RIM:-_RIM, _RIM:-_RIM] = -1
    found = _segments(padded.reshape(-1, 3), labels.ravel(), columns)
    left, top, right, bottom, area = found[:, :5].T
    colours, grounds = found[:, 6:9], found[:, 9:12]
    longer, shorter = (pick(right - left, bottom - top) + 1 for pick in (np.maximum, np.minimum))
    brightest = colours.max(axis=1)
    saturation = (brightest - colours.min(axis=1)) / (brightest + 20)
    spread = np.sqrt(np.maximum(found[:, 13] - (grounds**2).sum(axis=1), 0))
    apart = np.sqrt(((colours - grounds) ** 2).sum(axis=1))
    vivid = (saturation > 0.55) & (apart > 2 * _CLEAR_CONTRAST)
    cut = np.minimum(np.minimum(left, top), np.minimum(columns - right, rows - bottom) - 1) <= _RIM
    salience = (
        # A vivid colour, or else a clear outline all the way round, on one ground.
        np.maximum(0.85 * vivid, ~cut * found[:, 12] ** 2 * apart / (apart + spread + 1))
        * np.clip(3 * shorter / longer - 0.3, 0, 1)  # no sliver
        * np.clip(5 * area / (longer * shorter) - 0.5, 0, 1)
        * np.clip(longer / 10, 0, 1)
    )
    result = []
    for index in np.argsort(-salience, kind="stable")[
        : min(most, np.count_nonzero(salience >= min_salience))
    ]:
        first, upper, last, lower, _, seed = found[index, :6].astype(int).tolist()
        own = 255 * (labels[upper : lower + 1, first : last + 1] == seed).astype(np.uint8)
        box, mask = _sharpened(image, own, first - _RIM, upper - _RIM, colours[index], grounds[index])
        figure = Figure(box, mask, float(salience[index]), bool(vivid[index]))
        result.append(_Region(figure, colours[index], grounds[index]))
    return [region.figure for region in result if not any(_hole(region, other) for other in result)]


def _hole(region: _Region, other: _Region) -> bool:
    """Whether a region is only the ground, seen through the other."""
    inner, outer = region.figure.box, other.figure.box
    return (
        inner.width < outer.width < 4 * inner.width
        and 2 * abs(inner.column - outer.column) < outer.width - inner.width
        and 2 * abs(inner.row - outer.row) < outer.height - inner.height
        and math.dist(region.colour, other.ground) < 0.5 * math.dist(region.colour, other.colour)
    )
