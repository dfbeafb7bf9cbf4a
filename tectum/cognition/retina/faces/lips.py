"""Reading the mouth of an aligned face.

The lower face is sampled finely and smoothed mostly along the lips: on dark skin the teeth brighten
as much as the open mouth darkens, and a coarser look would see nothing move.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels, kernel
from tectum.cognition.retina.faces.head import HEAD_PX, Pixel
from tectum.cognition.retina.pyramid import sample

_SIZE = 24
FINER = 2  # pixels of the lower face to one of the face's patch
_ALONG, _ACROSS = cv2.getGaussianKernel(7, 1.6), cv2.getGaussianKernel(3, 0.55)
_TEETH, _TEETH_SHARE = np.s_[12:19, 8:16], 0.6

_LATELY_S, _FAINT_S, _NOISE_S, _REST_S, _USUAL_S = 0.08, 0.2, 0.3, 1.5, 15.0  # time constants
_PLAIN, _PLAINER, _SAME_FACE = 0.08, 0.5, 0.45  # shares of the face's variance, and a correlation
_SUDDEN_MARGIN, _LASTING_MARGIN, _FLICKER = 4.0, 2.0, 0.25
_CLEAN = 1.2  # with less noise than this, nothing faint is worth the wait
_USUAL_CONTRAST, _WIDE_OPEN = 10.0, 18.0  # steps of log brightness


def _window(row: float, half_height: float, half_width: float, right: float = 0, power: int = 1) -> Floats:
    rows, columns = np.mgrid[:_SIZE, :_SIZE]
    reach = ((rows - row) / half_height) ** 2 + ((columns - (_SIZE - 1) / 2 - right) / half_width) ** 2
    weights = np.where(reach < 6 / power, np.exp(-(reach**power)), 0)
    return np.asarray(weights.ravel() / weights.sum(), np.float32)


_WINDOWS = np.array(
    [
        _window(16.2, 4.3, 4.3, power=2),  # the mouth and jaw
        _window(5.5, 4.4, 9, power=2),  # the nose and cheeks, which neither speak nor blink
        _window(9.5, 10, 9, power=2),  # the face within its outline
        _window(15.2, 2.8, 4.7),  # between the lips
        _window(6.4, 3.1, 5),  # the nose
        _window(11.9, 2.1, 4.2),  # the upper lip
        _window(17.9, 2.8, 4.2),  # the lower
        _window(21.7, 3.1, 5.6),  # the chin
        *(_window(14.2, 3.1, 3.1, right) for right in (-5.3, 5.3)),  # the mouth's corners
    ]
)
_USUAL_MOVEMENTS = np.array([0.35, 0.35, 0.16, 0.2, 0.24, 0.19])  # of each item of `articulation`, in speech


class _Means(NamedTuple):
    """Over one window. A step is from the last picture, and a change from the last few."""

    level: float
    level2: float
    step: float
    before2: float
    change: float
    change2: float
    across: float  # the slopes of brightness
    down: float
    across2: float
    down2: float
    across_step: float
    down_step: float
    across_change: float
    down_change: float
    usual: float
    usual2: float
    level_usual: float

    @property
    def variance(self) -> float:
        return max(self.level2 - self.level**2, 0.0)

    @property
    def change_variance(self) -> float:
        return max(self.change2 - self.change**2, 0.0)


@kernel
def _terms(patch: Floats, before: Floats, lately: Floats, usual: Floats) -> Floats:
    """For each pixel, what `_Means` averages."""
    terms, middle = np.empty((_SIZE * _SIZE, 17), np.float32), patch[_SIZE // 3, _SIZE // 2]
    for row in range(_SIZE):
        for column in range(_SIZE):
            above, below = max(row - 1, 0), min(row + 1, _SIZE - 1)
            left, right = max(column - 1, 0), min(column + 1, _SIZE - 1)
            across = (patch[row, right] + before[row, right] - patch[row, left] - before[row, left]) / 4
            down = (
                patch[below, column] + before[below, column] - patch[above, column] - before[above, column]
            ) / 4
            level, known = patch[row, column] - middle, usual[row, column] - middle
            step, change = patch[row, column] - before[row, column], patch[row, column] - lately[row, column]
            out = terms[row * _SIZE + column]
            out[0], out[1], out[2], out[3] = level, level * level, step, (level - step) ** 2
            out[4], out[5], out[6], out[7] = change, change * change, across, down
            out[8], out[9], out[10], out[11] = across * across, down * down, across * step, down * step
            out[12], out[13] = across * change, down * change
            out[14], out[15], out[16] = known, known * known, level * known
    return terms


def lower_face(image: Pixels, face_warp: Floats, mouth: Pixel) -> Floats:
    right, down = HEAD_PX * mouth[0], HEAD_PX * mouth[1] - 2.4 / FINER
    in_face = np.array([[1 / FINER, 0, right], [0, 1 / FINER, down], [0, 0, 1]])
    patch = sample(image, (face_warp @ in_face)[None], _SIZE)[0]
    return np.asarray(cv2.sepFilter2D(patch, -1, _ALONG, _ACROSS))


def _shifted(mouth: _Means) -> float:
    """How much of the mouth's change a shift explains, as when the head turns or its alignment slips.

    Only half of a vertical shift counts, since the jaw moves that way too.
    """
    across = (mouth.across_change - mouth.across * mouth.change) ** 2 / (
        mouth.across2 - mouth.across**2 + 0.3
    )
    down = (mouth.down_change - mouth.down * mouth.change) ** 2 / (mouth.down2 - mouth.down**2 + 0.3)
    return across + down / 2


def _articulation(windows: list[_Means]) -> Floats:
    """The optical flow (Lucas and Kanade) of each part of the mouth, and the change between the lips."""
    _, _, face, between, *parts, left, right = windows
    unit = (math.sqrt(face.variance) + 2) / 12
    doubt = 0.3 * face.down2 + 0.1 * unit**2
    nose, upper, lower, chin = (
        (face.step * each.down - each.down_step) / (each.down2 + doubt) for each in parts
    )
    to_left, to_right = (
        (face.step * each.across - each.across_step) / (each.across2 + doubt) for each in (left, right)
    )
    variance_before = max(between.before2 - (between.level - between.step) ** 2, 0)
    movements = (
        lower - nose,
        chin - nose,
        upper - nose,
        (to_right - to_left) / 2,
        (face.step - between.step) / (10 * unit),
        math.log((between.variance + unit**2) / (variance_before + unit**2)) / 2,
    )
    return np.asarray(movements / _USUAL_MOVEMENTS)


def _is_covered(mouth: _Means, face: _Means) -> bool:
    """A mask is plain where lips are not. A hand is plainer than they are, and unlike the face."""
    spreads = (face.variance + 1) * (max(face.usual2 - face.usual**2, 0) + 1)
    likeness = (face.level_usual - face.level * face.usual + 1) / math.sqrt(spreads)
    return mouth.variance < (_PLAINER if likeness < _SAME_FACE else _PLAIN) * face.variance


@dataclass
class Lips:
    lately: Floats | None = None  # the lower face over the last few pictures
    before: Floats | None = None  # in the last
    usual: Floats | None = None  # over some seconds
    noise: float | None = None  # how much the nose and cheeks change: sensor noise and faults of alignment
    faint: float = 0.0  # how much the mouth does, up to a few times that
    shut: float | None = None  # how parted the lips look at rest
    motion: float | None = None
    opening: float | None = None
    articulation: Floats | None = None
    covered: bool = False

    def interrupt(self) -> None:
        self.lately = self.motion = self.opening = self.articulation = None
        self.faint = 0.0

    def recut(self, patch: Floats) -> None:
        """The last picture again, with the mouth placed anew. The difference is no movement."""
        if self.lately is not None and self.before is not None and self.usual is not None:
            self.lately, self.usual = (each + (patch - self.before) for each in (self.lately, self.usual))
            self.before = patch

    def _beyond_noise(self, change: float, noise: float, elapsed_s: float) -> float:
        """A large change counts at once. One near the noise, as in dim light, counts if it lasts."""
        usual = noise if self.noise is None else self.noise
        self.noise = usual = usual + (1 - math.exp(-elapsed_s / _NOISE_S)) * (noise - usual)
        self.faint += (1 - math.exp(-elapsed_s / _FAINT_S)) * (min(change, 6 * usual) - self.faint)
        lasting = min(self.faint - _LASTING_MARGIN * usual, 4 * (usual - _CLEAN))
        return max(change - _SUDDEN_MARGIN * max(noise, usual), lasting, 0.0)

    def watch(self, patch: Floats, elapsed_s: float, slip: float, speech_change: float) -> None:
        """Motion is the mouth's change beyond the noise. Opening is its darkness and teeth beyond rest.

        `slip`, from 0 to 1, is how much the face's sliding over the camera's pixels makes its edges flicker.
        """
        before, self.before = self.before, patch
        self.usual = patch if self.usual is None else self.usual
        if self.lately is None or before is None:
            self.lately = patch
            return
        windows = list(
            map(_Means._make, (_WINDOWS @ _terms(patch, before, self.lately, self.usual)).tolist())
        )
        mouth, cheeks, face, *_ = windows
        self.lately, self.usual = (
            np.asarray(cv2.addWeighted(patch, share, mean, 1 - share, 0), np.float32)
            for mean, share in (
                (self.lately, 1 - math.exp(-elapsed_s / _LATELY_S)),
                (self.usual, elapsed_s / _USUAL_S),
            )
        )
        self.articulation, self.covered = _articulation(windows), _is_covered(mouth, face)
        explained = max((_FLICKER * slip) ** 2 * mouth.variance, _shifted(mouth))
        excess = self._beyond_noise(mouth.change_variance - explained, cheeks.change_variance, elapsed_s)
        # Lips vary in contrast less than whole faces do, hence the root.
        contrast = math.sqrt((math.sqrt(face.variance) + 2) / _USUAL_CONTRAST)
        self.motion = min(math.sqrt(excess) / contrast / speech_change, 1.0)

        rows = patch[_TEETH]
        teeth = max(rows.sum(axis=1).tolist()) / rows.shape[1] - float(patch[_SIZE // 3, _SIZE // 2])
        parted = cheeks.level - mouth.level + _TEETH_SHARE * (teeth - cheeks.level)
        shut = parted if self.shut is None else self.shut
        rate = 10 if parted < shut else 1 - self.motion
        self.shut = shut + (1 - math.exp(-rate * elapsed_s / _REST_S)) * (parted - shut)
        self.opening = math.tanh(max(parted - shut, 0.0) / contrast / _WIDE_OPEN)
