"""A face as a texture, painted or taken from a portrait, with lips that part and eyes that close.

The canvas is the head seen from the front at a pixel a millimetre, with its centre between the eyes.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tectum.arrays import Floats, Pixels
from tectum.envs.graphics.textures import Colour, Patch, Texture, flatten, halve, mix, mottle, tint
from tectum.envs.people.looks import Looks

CANVAS_MM = 256
EYE_MM, MOUTH_MM = 32, -68  # to either side of the centre, and above it
OPENINGS = 8  # steps from shut to wide open
_SPREADS = 2  # steps from neutral lips to round ones, and to a smile
_WIDEST_MM, _SMILE_MM, _STRETCH = 15, 5, 0.25
_CENTRE = CANVAS_MM // 2
_EYES, _JAW = np.s_[96:160, 64:192], np.s_[160:256, 64:192]
_ARC = np.linspace(-1, 1, 13)
_AXIS = np.arange(CANVAS_MM, dtype=np.float32) - (_CENTRE - 0.5)
_SIDEWAYS, _UPWARD = np.meshgrid(_AXIS, -_AXIS)


class Portrait(NamedTuple):
    picture: Pixels  # RGBA
    landmarks: Sequence[Sequence[float]]  # the eyes from left to right, then the mouth, as shares of its size


def _fill(canvas: Pixels, across: ArrayLike, upper: ArrayLike, lower: ArrayLike, colour: Colour) -> None:
    """Paint between two curves, given in millimetres from the centre."""
    across, upper, lower = np.broadcast_arrays(across, upper, lower)
    outline = np.stack([np.append(across, across[::-1]), -np.append(upper, lower[::-1])], axis=1)
    corners = ((outline + _CENTRE - 0.5) * 16).astype(np.int32)
    cv2.fillPoly(canvas, [corners], [float(value) for value in colour], cv2.LINE_AA, 4)


def _oval(
    canvas: Pixels, across: float, up: float, radii: tuple[float, float], colour: Colour, line: int = -1
) -> None:
    centre = round(16 * (_CENTRE - 0.5 + across)), round(16 * (_CENTRE - 0.5 - up))
    axes = round(16 * radii[0]), round(16 * radii[1])
    cv2.ellipse(canvas, centre, axes, 0, 0, 360, [float(value) for value in colour], line, cv2.LINE_AA, 4)


def _blob(across: float, up: float, width: float, height: float) -> Floats:
    """A soft spot on each side of the face."""
    columns = np.exp(-(((abs(_SIDEWAYS[0]) - across) / width) ** 2))
    return np.outer(np.exp(-(((_UPWARD[:, 0] - up) / height) ** 2)), columns)


def _skin(looks: Looks, rng: np.random.Generator) -> Pixels:
    """Skin with the shadows of the eye sockets, nose and lower lip, a sheen, and any beard."""
    shadow = 0.27 * _blob(28, 3, 21, 12) + 0.3 * _blob(0, -46, 19, 4.5) + 0.14 * _blob(0, -84, 19, 5)
    shadow += 0.11 * _blob(17, -28, 6, 17) + 0.08 * _blob(31, -58, 5, 14)
    canvas = tint(looks.skin, 1 - shadow + 0.015 * mottle(rng, 48, 48, CANVAS_MM))
    sheen = 17 * _blob(0, 42, 36, 20) + 22 * _blob(0, -22, 6, 18) + 13 * _blob(42, -27, 16, 13)
    canvas = np.asarray(cv2.add(canvas, tint((1.1, 0.85, 0.8), sheen)))
    if not looks.beard:
        return canvas
    edge = np.interp(abs(_SIDEWAYS[0]), [0, 22, 36, 62, 74, 84, 96], [-49, -51, -62, -44, -5, -5, -140])
    cover = np.clip((edge - _UPWARD) / 9, 0, 1) * looks.beard * (1 + 0.15 * mottle(rng, 60, 128, CANVAS_MM))
    return _overlay(canvas, tint(looks.hair, np.ones_like(_UPWARD)), cover)


def _overlay(below: Pixels, above: Pixels, cover: Floats) -> Pixels:
    share = cover.astype(np.float32)
    return np.asarray(cv2.blendLinear(above, below, share, 1 - share))


def _paint_eye(canvas: Pixels, looks: Looks, side: int) -> None:
    across, bulge = side * (EYE_MM + 13.5 * _ARC), 1 - _ARC**2
    upper, lower = 5.6 * looks.eye_size * bulge + 0.7 * _ARC, -4.2 * looks.eye_size * bulge + 0.7 * _ARC
    _fill(canvas, across, upper + 4, upper + 3.7, looks.skin * 0.62)
    _fill(canvas, across, upper, lower, mix((206, 200, 194), looks.skin, 0.22))
    _oval(canvas, side * EYE_MM, 0.7, (5.8, 4.9 * looks.eye_size), looks.iris)
    _oval(canvas, side * EYE_MM, 0.7, (2.2, 2.2), (10, 8, 8))
    _oval(canvas, side * EYE_MM - 1.8, 2.2, (0.5, 0.5), (235, 235, 235))
    _fill(canvas, across, upper + (1.5 if looks.female else 0.8), upper, looks.skin * 0.2)
    arch = 17 + 4 * (1 - (_ARC - 0.15) ** 2)
    thickness = looks.brow * 5 * (1 - 0.35 * _ARC - 0.4 * _ARC**2)
    brow = np.minimum(mix(looks.hair * 0.75, looks.skin, 0.12), looks.skin * 0.55)
    _fill(canvas, side * (EYE_MM + 2 + 21 * _ARC), arch + thickness / 2, arch - thickness / 2, brow)
    _oval(canvas, side * 8.5 * looks.nose, -43, (4, 1.8), looks.skin * 0.36)


def paint_face(looks: Looks) -> Pixels:
    canvas = _skin(looks, np.random.default_rng(looks.seed))
    for side in (-1, 1):
        _paint_eye(canvas, looks, side)
    across, bulge = 25 * looks.mouth_width * _ARC, (1 - _ARC**2) * looks.lip_fullness
    line = MOUTH_MM + 1.5 * _ARC**2
    _fill(canvas, across, line + 7 * bulge - 2 * (abs(_ARC) < 0.1), line, looks.lips * 0.86)
    _fill(canvas, across, line, line - 9 * bulge, looks.lips)
    _fill(canvas, across, line + 0.4, line - 0.4, looks.lips * 0.42)
    return canvas


def _from_portrait(looks: Looks, portrait: Portrait) -> tuple[Looks, Pixels]:
    """The portrait on the canvas, and the looks with its skin and hair."""
    rows, columns = portrait.picture.shape[:2]
    marks = np.array(portrait.landmarks) * (columns, rows)
    wanted = np.array([(-EYE_MM, 0), (EYE_MM, 0), (0, -MOUTH_MM)]) + _CENTRE
    shrink = min(1.0, 2 * EYE_MM / float(np.linalg.norm(marks[1] - marks[0])))
    picture = cv2.resize(portrait.picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    warp = cv2.getAffineTransform((marks * shrink).astype(np.float32), wanted.astype(np.float32))
    warped: Pixels = np.asarray(
        cv2.warpAffine(picture, warp, (CANVAS_MM,) * 2, borderMode=cv2.BORDER_REPLICATE)
    )
    skin = np.median(flatten(warped[148:172, 84:172], looks.skin).astype(float), axis=(0, 1))
    crown = warped[20:56, 100:156].reshape(-1, 4)  # some of it may be forehead or backdrop
    crown = crown[crown[:, 3] > 127, :3]
    hair = crown[np.argsort(crown.sum(axis=1))[len(crown) // 4]].astype(float) if len(crown) else looks.hair
    inside = 1 - np.hypot(_SIDEWAYS / np.interp(_UPWARD, [-100, -20], [52, 68]), (_UPWARD + 14) / 100)
    face = _overlay(tint(skin, np.ones_like(_UPWARD)), flatten(warped, skin), np.clip(inside * 7, 0, 1))
    return replace(looks, skin=skin, hair=hair, hair_length=70, glasses=False), face


def _part_lips(canvas: Pixels, looks: Looks, opening_mm: float, spread: float) -> Pixels:
    """The face with its lower lip and chin pulled down, and teeth and darkness behind them."""
    half_width, lift = 24 * looks.mouth_width * (1 + _STRETCH * spread), _SMILE_MM * max(spread, 0) ** 2
    sideways, below = _SIDEWAYS[_JAW], MOUTH_MM - _UPWARD[_JAW]
    near = np.exp(-((below / 22) ** 2) - (sideways / 45) ** 4)  # the skin that the corners draw with them
    raised = lift * np.minimum((sideways / half_width) ** 2, 1) * near
    below = below + raised
    reach = half_width + 0.7 * np.maximum(below, 0)
    drop = opening_mm * np.maximum(1 - (sideways / reach) ** 2, 0) * np.clip(1.25 - below / 50, 0, 1)
    source_rows = (_CENTRE - 0.5 - _UPWARD[_JAW] + raised - np.clip(below, 0, drop)).astype(np.float32)
    parted = canvas.copy()
    source_columns = (sideways / (1 + _STRETCH * spread * near) + (_CENTRE - 0.5)).astype(np.float32)
    parted[_JAW] = cv2.remap(canvas, source_columns, source_rows, cv2.INTER_LINEAR)
    bulge, line = 1 - _ARC**2, MOUTH_MM + (1.5 + lift) * _ARC**2
    if opening_mm:
        _fill(parted, half_width * _ARC, line, line - opening_mm * bulge, (34, 12, 14))
    if opening_mm > 4:
        teeth_end = MOUTH_MM - (0.2 + 0.4 * max(spread, 0) ** 2) * opening_mm * bulge**0.3
        _fill(parted, 0.6 * half_width * _ARC, MOUTH_MM, teeth_end, (196, 188, 176))
    return parted


def _shut_eyes(canvas: Pixels, looks: Looks) -> Pixels:
    shut = canvas.copy()
    for side in (-1, 1):
        _oval(shut, side * EYE_MM, 0.8, (15, 7.5), looks.skin * 0.78)
        lashes = -3.5 * (1 - _ARC**2)
        _fill(shut, side * (EYE_MM + 13.5 * _ARC), lashes + 0.5, lashes - 0.5, looks.skin * 0.25)
    return shut


def _patch(canvas: Pixels, region: tuple[slice, slice]) -> Patch:
    return Patch(halve(canvas[region]), region[0].start // 2, region[1].start // 2)


def poster_picture(looks: Looks, backdrop: Colour) -> Pixels:
    """A flat picture of a head and shoulders, in which the head is three fifths as high as the picture."""
    face = np.full((CANVAS_MM, CANVAS_MM, 3), backdrop, np.uint8)
    _oval(face, 0, 14, (88, 108), looks.hair)
    _oval(face, 0, -128, (46, 70), looks.skin * 0.75)
    inside = np.minimum(
        1 - np.hypot(_SIDEWAYS / 73, (_UPWARD + 6) / 110), (looks.hairline + 8 - _UPWARD) / 80
    )
    face = _overlay(face, paint_face(looks), np.clip(inside * 30, 0, 1))
    picture = np.full((384, 384, 3), backdrop, np.uint8)
    picture[40:296, 64:320] = face
    cv2.ellipse(picture, (192, 396), (180, 104), 0, 0, 360, looks.shirt.tolist(), -1, cv2.LINE_AA)
    return np.asarray(cv2.resize(picture, (128, 128), interpolation=cv2.INTER_AREA))


class AnimatedFace:
    def __init__(self, looks: Looks, portrait: Portrait | None = None) -> None:
        self.looks, canvas = _from_portrait(looks, portrait) if portrait else (looks, paint_face(looks))
        if self.looks.glasses:
            for side in (-1, 1):
                _oval(canvas, side * 33, -1, (24, 16), (36, 32, 34), line=2)
            _fill(canvas, 9 * _ARC, 5, 3, (36, 32, 34))
        self.texture = Texture(halve(canvas))
        self._canvas, self._mouths = canvas, {(0, 0): _patch(canvas, _JAW)}  # each is painted when first made
        self._eyes = _patch(canvas, _EYES), _patch(_shut_eyes(canvas, self.looks), _EYES)
        self._shape, self._blinking = (0, 0), False

    def express(self, opening: float, spread: float, blinking: bool) -> None:
        """The mouth's opening is from 0 to 1, and its spread from -1 to 1."""
        steps, spreads = shape = round(opening * (OPENINGS - 1)), round(spread * _SPREADS)
        if shape not in self._mouths:
            parted = _part_lips(
                self._canvas, self.looks, _WIDEST_MM * steps / (OPENINGS - 1), spreads / _SPREADS
            )
            self._mouths[shape] = _patch(parted, _JAW)
        if shape != self._shape:
            self.texture.paste(self._mouths[shape])
        if blinking != self._blinking:
            self.texture.paste(self._eyes[blinking])
        self._shape, self._blinking = shape, blinking
