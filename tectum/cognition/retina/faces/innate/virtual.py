"""Generated pictures that a newborn learns faces from: virtual heads, and clutter with no face in it."""

import math

import cv2
import numpy as np

from tectum.arrays import Floats
from tectum.cognition.retina.faces.head import AHEAD, MOUTH_BELOW

PORTRAIT_PX = 64
HEAD_PX = 26  # the head's width in a portrait, whose centre is midway between the eyes and the nose's tip
_TURNED = 0.55  # the share of heads that may be turned as far as a profile


def virtual_clutter(rng: np.random.Generator, size: int) -> Floats:
    """A square of overlapping shaded slabs, blobs, bars and gratings of every size, in grey from 0 to 1."""
    canvas = np.full((2 * size, 2 * size), rng.uniform(40, 220), np.uint8)
    lean, spread, level = rng.normal(0, 8), rng.uniform(0.3, 1.0), rng.uniform(70, 170)
    finest = rng.uniform(5, 16)
    extents = finest * np.sort(rng.random(round(rng.uniform(600, 3500) / finest)) + 1e-3) ** -0.9
    for extent in np.minimum(extents, size)[:: rng.choice([1, 1, 2, 4])].tolist():
        column, row, kind, stretch, turn = rng.random(5).tolist()
        centre = column * 2 * size, row * 2 * size
        shade = min(level * math.exp(spread * rng.normal() * 0.8), 255.0)
        angle = lean + 90 * round(4 * turn) if kind % 0.1 < 0.06 else 360 * turn
        if kind < 0.3:
            cv2.ellipse(canvas, (centre, (extent, extent * (0.4 + stretch)), angle), (shade,), -1)
            continue
        length = extent * (1 + 4 * stretch if kind > 0.6 else 0.4 + stretch)
        breadth = extent if kind < 0.6 else 1 + 0.25 * extent * turn
        corners = cv2.boxPoints((centre, (length, breadth), angle))
        pace = (corners[0] - corners[1]) * rng.uniform(1.5, 3.5)
        for bar in range(rng.integers(2, 9) if kind > 0.88 else 1):
            cv2.fillConvexPoly(canvas, (corners + bar * pace).astype(np.int32), (shade,))
    picture = cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    roughness = rng.choice([0.2, 1.0])
    shading = np.zeros_like(picture)
    for depth, cells in (0.4, [5, 5]), (0.2, [16, 16]), (0.1, rng.integers(8, size // 2, 2).tolist()):
        depth *= rng.random()
        coarse = rng.standard_normal(cells, np.float32)
        shading += roughness * depth * cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.GaussianBlur(picture * np.exp(shading), (0, 0), rng.uniform(0.2, 0.8)))


class _Sitters:
    """A batch of heads under construction. Lengths are in head widths, x to the right and y down."""

    across: Floats
    forward: Floats
    depth: Floats

    def __init__(self, rng: np.random.Generator, count: int, faceless: bool) -> None:
        self.rng, self.count = rng, count
        axis = (np.arange(PORTRAIT_PX, dtype=np.float32) - (PORTRAIT_PX - 1) / 2) / HEAD_PX
        # No real head is regular: bend each a little.
        self.x = axis[None, None, :] + self.between(0, 0.03) * self.grain(6)
        self.y = axis[None, :, None] + self.between(0, 0.04) * self.grain(6)
        turned = self.some(_TURNED / (1 + faceless))
        self.yaw = self.between(-1, 1) * (turned * 1.65 + (1 - turned) * self.between(0.1, 0.75))
        self.sine, self.cosine = np.sin(self.yaw), np.cos(self.yaw)
        pitch = self.between(-0.3, 0.3) * (1 + self.some(0.25))
        self.x = self.x + AHEAD * self.sine
        self.y = self.y + 0.7 * pitch * self.sine * (self.x - AHEAD * self.sine)
        self.eyes_x, self.eyes_y = self.between(0.16, 0.235), self.between(-0.11, -0.02)
        self.nose_y = self.between(0.17, 0.25)
        self.mouth_y = MOUTH_BELOW + self.between(-0.07, 0.03)
        self._shape_skull(faceless)
        spread = self.between(0.88, 1.08)
        self.across = spread * (1 - 0.28 * self.sine**2) * self.across
        self.aside = np.abs(self.across) + np.maximum(0.3 - self.forward, 0) * np.abs(self.sine)
        self.down = spread * self.y + pitch * self.cosine * (self.depth - 0.5)

    def _shape_skull(self, faceless: bool) -> None:
        """Each level slice is an ellipse. Find where each pixel lies on it, were it turned to the front."""
        between, y, sine, cosine = self.between, self.y, self.sine, self.cosine
        jaw = 1 + between(0.0, 0.55) * np.maximum(y, 0) ** 1.5
        self.crown, self.chin = between(0.62, 0.8), between(0.62, 0.8)
        if faceless:
            rounder = between(0.65, 1.05)
            self.crown, self.chin, jaw = rounder * self.crown, rounder * self.chin, jaw ** self.some(0.5)
        rise = np.abs(y / np.where(y < 0, self.crown, self.chin)) ** between(2, 2.6)
        nose = np.clip(np.minimum((y - self.eyes_y) / 0.27, (self.nose_y + 0.07 - y) / 0.07), 0, 1)
        jut = (
            (between(0.02, 0.075) * nose - 0.025 / (1 + ((y - self.eyes_y) / 0.07) ** 2))
            * sine**2
            * (not faceless)
        )
        middle = between(0.3, 0.46) * _edge(y - 0.42, 0.7)
        wide, deep = 0.5 / jaw, between(0.56, 0.68) - 0.6 * middle + jut
        extent = np.sqrt((wide * cosine) ** 2 + (deep * sine) ** 2)
        along = (self.x - (middle + jut) * sine) / extent
        self.radius2 = along**2 + rise
        along, towards = np.clip(along, -1, 1), np.sqrt(np.maximum(1 - self.radius2, 0))
        self.across = wide * (along * wide * cosine - towards * deep * sine) / extent
        self.forward = middle + deep * (along * deep * sine + towards * wide * cosine) / extent
        self.depth = towards * wide * deep / extent

    def between(self, low: float, high: float) -> Floats:
        return self.rng.uniform(low, high, (self.count, 1, 1)).astype(np.float32)

    def some(self, share: float) -> Floats:
        return (self.between(0, 1) < share).astype(np.float32)

    def grain(self, cells: int) -> Floats:
        coarse = self.rng.standard_normal((self.count * cells, cells), np.float32)
        fine = cv2.resize(coarse, (PORTRAIT_PX, self.count * PORTRAIT_PX))
        return np.asarray(fine, np.float32).reshape(self.count, PORTRAIT_PX, PORTRAIT_PX)

    def spot(self, x: Floats | float, y: Floats, width: Floats | float, height: Floats | float) -> Floats:
        """A soft ellipse on each side of the face, with these half extents."""
        reach = ((self.aside - x) / width) ** 2 + ((self.down - y) / height) ** 2
        return np.asarray(1 / (1 + reach * reach * reach))

    def lit(self, reflectance: Floats, carved: float) -> Floats:
        """The skull with its nose, eye sockets and lips, shaded. Gloss shows most on dark skin."""
        relief = self.depth + carved * self.between(0.3, 1.4) * (
            0.1 * self.spot(0.0, self.nose_y - 0.1, 0.07, 0.12)
            - 0.05 * self.spot(self.eyes_x, self.eyes_y, 0.14, 0.09)
            + 0.02 * self.spot(0.0, self.mouth_y, 0.17, 0.06)
        )
        slope_y, slope_x = (HEAD_PX * slope for slope in np.gradient(relief, axis=(1, 2)))
        side, above, front = self.between(-1, 1), self.between(-0.3, 1.0), self.between(0.4, 1.2)
        facing = (front + above * slope_y + side * slope_x) / np.sqrt(
            (1 + slope_x**2 + slope_y**2) * (side**2 + above**2 + front**2)
        )
        ambient = self.between(0.15, 0.9) ** 2
        cast = self.spot(self.eyes_x, self.eyes_y, 0.15, 0.08) * np.maximum(above, 0)
        cast += (
            _edge(1 - ((self.across + 0.12 * side) / 0.1) ** 2 - ((self.down - 0.15) / 0.15) ** 2, 1)
            * side**2
        )
        facing *= 1 - carved * self.between(0, 0.9) * cast
        matt = reflectance * (ambient + (1 - ambient) * np.maximum(facing, 0))
        glint = (slope_x - 0.3 * side) ** 2 + (slope_y - 0.3 * above) ** 2
        gloss = self.between(0, 0.45) ** 2 * np.minimum(reflectance / 0.12, 1)
        return np.asarray(matt + gloss / (1 + self.between(2, 12) * glint) ** 2)

    def features(self, skin: Floats, hair: Floats) -> Floats:
        """The face's reflectance."""
        between, spot = self.between, self.spot
        eyes_x, eyes_y, mouth_y = self.eyes_x, self.eyes_y, self.mouth_y
        face: Floats = skin * (1 - between(0, 0.55) * spot(eyes_x, eyes_y - 0.02, 0.15, between(0.06, 0.12)))
        beard = _edge(self.down + between(0.1, 0.5) * self.aside - between(0.3, 0.6), 0.08)
        face = _over(face, hair, beard * self.some(0.2) * between(0.3, 1))
        brow_y = eyes_y - between(0.08, 0.16) + between(0, 2) * (self.aside - eyes_x) ** 2
        brows = spot(eyes_x + 0.01, brow_y, between(0.09, 0.14), between(0.015, 0.035))
        face = _over(face, np.minimum(hair, 0.6 * skin), brows * between(0.2, 1))
        eye_width, eye_height = between(0.07, 0.11), between(0.022, 0.055)
        face = face * (1 - between(0.2, 0.8) * spot(eyes_x, eyes_y - 0.015, 1.15 * eye_width, eye_height))
        eyes = spot(eyes_x, eyes_y, eye_width, eye_height) * self.some(0.93)
        face = _over(face, np.maximum(between(0.1, 0.9), 0.6 * skin), eyes * between(0.2, 1))
        face = _over(face, skin * between(0.05, 0.5), spot(eyes_x, eyes_y, between(0.025, 0.05), eye_height))
        rims = spot(eyes_x, eyes_y, 0.17, 0.11)
        face = _over(face, between(0.02, 0.3), (4 * rims * (1 - rims)) ** 2 * self.some(0.12))
        face = face * (1 - between(0.05, 0.6) * spot(0.04, self.nose_y, between(0.04, 0.08), 0.03))
        fold = spot(0.12 + 0.5 * (self.down - self.nose_y), self.nose_y + 0.08, 0.035, 0.15)
        face = face * (1 - between(0, 0.55) ** 2 * fold)
        lips_y, lips_width = mouth_y - between(-0.5, 1.5) * self.aside**2, between(0.12, 0.21)
        gap = 0.012 + self.some(0.4) * between(0, 0.06)
        face = face * (1 - between(-0.25, 0.4) * spot(0.0, lips_y, lips_width, gap + between(0.02, 0.06)))
        face = face * (1 - between(0.15, 0.9) * spot(0.0, lips_y, 0.9 * lips_width, gap))
        teeth = spot(0.0, lips_y - 0.4 * gap, 0.6 * lips_width, 0.5 * gap) * self.some(0.25)
        face = _over(face, between(0.4, 0.8), teeth)
        return face * (1 - between(0, 0.25) * spot(0.0, mouth_y + gap + 0.09, 0.12, 0.03))

    def markings(self, ground: Floats) -> Floats:
        """The reflectance of a thing with no face: a rim, blotches and strokes, or none of them."""
        between = self.between
        ground = _over(
            ground, between(0.02, 0.6), _edge(self.radius2 - between(0.5, 0.9), 0.1) * self.some(0.2)
        )
        patchy = _edge(self.grain(12) - between(0, 1), between(0.1, 2)) * self.some(0.3)
        ground = _over(ground, ground * between(0.2, 1.3), patchy)
        marked = self.some(0.65)
        for _ in range(3):
            x, y, turn = self.x - between(-0.35, 0.35), self.y - between(-0.45, 0.5), between(0, math.pi)
            along = (x * np.cos(turn) + y * np.sin(turn)) / between(0.05, 0.35)
            across = (y * np.cos(turn) - x * np.sin(turn)) / between(0.02, 0.13)
            mark = _edge(1 - along**2 - across**2, 0.6) * marked * self.some(0.7)
            ground = _over(ground, ground * between(0.1, 0.8), mark)
        return ground

    def body(self, picture: Floats, skin: Floats, hair: Floats) -> Floats:
        """What lies behind the face: long hair, neck, shoulders and ears."""
        between, y = self.between, self.y
        aside = np.abs(self.x + between(-0.1, 0.15) * self.sine)
        mane = _edge(1 - (aside / between(0.52, 0.72)) ** 2 - (np.minimum(y, 0) / self.crown) ** 2, 0.15)
        picture = _over(picture, hair, mane * _edge(between(0.2, 1.3) - y, 0.1) * self.some(0.35))
        neck = _edge(between(0.2, 0.42) - aside) * _edge(y)
        picture = _over(picture, skin * between(0.4, 0.9) * (0.6 + 0.4 * y), neck * self.some(0.95))
        collar = self.chin + between(0.0, 0.35) - between(0, 0.25) * _edge(aside - 0.22, 0.25)
        shoulders = _edge(y - collar - between(0.1, 0.5) * aside**2) * self.some(0.9)
        picture = _over(picture, between(0.15, 0.95) ** 2 * (1 + 0.12 * self.grain(10)), shoulders)
        ears = _edge(1 - ((np.abs(self.x) - 0.5 * self.cosine) / 0.07) ** 2 - ((y - 0.05) / 0.15) ** 2, 0.6)
        return _over(picture, skin * between(0.5, 0.9), ears * self.some(0.6))

    def near_ear(self, picture: Floats, skin: Floats) -> Floats:
        """The one that a turn brings before the hair: a rim round a hollow."""
        between, turn = self.between, np.abs(self.sine)
        column = -0.52 * np.sign(self.sine) * self.cosine - between(0.03, 0.15) * self.sine
        reach = ((self.x - column) / (0.06 + 0.05 * turn)) ** 2 + ((self.y - between(0, 0.14)) / 0.16) ** 2
        ear = skin * between(0.55, 0.95) * (1 - between(0.1, 0.7) * np.maximum(1 - 1.6 * reach, 0))
        return _over(picture, ear, _edge(1 - reach, 0.6) * _edge(turn - 0.35, 0.2) * self.some(0.7))

    def hair(self) -> Floats:
        """How far hair covers each pixel."""
        between = self.between
        ragged = between(0, 0.06) * self.grain(14)
        bulk = between(1.0, 1.3)
        across = (2 * self.x + 0.1 * self.sine) / (1 + 0.22 * self.sine**2)
        outline = _edge(1 - (across / bulk) ** 2 - (self.y / self.crown / bulk) ** 2 + 2 * ragged, 0.15)
        line = between(-0.62, -0.2) + between(-0.5, 0.5) * self.across + between(3, 14) * self.aside**4
        nape = between(-0.1, 0.3) + between(0.2, 0.5) * _edge(-0.15 - self.forward, 0.2)
        cover = _edge(np.minimum(line, nape) - self.down + ragged, between(0.04, 0.25))
        return outline * cover * self.some(0.88)


def _edge(inside: Floats, softness: Floats | float = 0.04) -> Floats:
    return np.asarray(np.clip(0.5 + inside / softness, 0, 1))


def _over(below: Floats, above: Floats, cover: Floats) -> Floats:
    return below + (above - below) * cover


def virtual_heads(
    rng: np.random.Generator, backdrops: Floats, faceless: bool = False
) -> tuple[Floats, Floats]:
    """A grey head and shoulders of any tone, hair, pose and lighting on each backdrop, and its yaw.

    Faceless ones stand for the vases, lamps and balls that an outline alone would take for heads.
    """
    sitters = _Sitters(rng, len(backdrops), faceless)
    skin = np.exp(sitters.between(math.log(0.11), math.log(0.9)))
    hair = (0.04 + 0.7 * sitters.between(0, 1) ** 3) * (1 + sitters.between(0, 0.25) * sitters.grain(20))
    if faceless:
        face = sitters.markings(skin)
        stand = _edge(sitters.between(-0.05, 0.15) - np.abs(sitters.x)) * _edge(sitters.y)
        picture = _over(backdrops, sitters.between(0.02, 0.6), stand)
        picture = _over(picture, sitters.body(backdrops, skin, hair), sitters.some(0.2))
    else:
        face = sitters.features(skin, hair)
        picture = _over(backdrops, sitters.body(backdrops, skin, hair), sitters.some(0.8))
    face = sitters.lit(face, 0.0 if faceless else 1.0)
    face *= 1 + sitters.between(0, 0.09) * sitters.grain(18) + sitters.between(0, 0.12) * sitters.grain(7)
    picture = _over(picture, face, _edge(1 - sitters.radius2, 0.15))
    picture = _over(picture, hair, sitters.hair() * sitters.some(0.15 if faceless else 1))
    return sitters.near_ear(picture, skin), sitters.yaw.ravel()
