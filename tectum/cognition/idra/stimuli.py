"""Users' pictures and sounds, brought to the one form that the filters take."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from tectum.arrays import Floats, Pixels
from tectum.body.observation import SAMPLE_RATE
from tectum.cognition.idra.spectra import spectrogram
from tectum.cognition.percepts import Candidate
from tectum.errors import TectumError

MAX_SOUND_S = 300


def _numbers(stimulus: ArrayLike, name: str) -> Floats:
    """Floats on which the full scale of an integer type is 1."""
    try:
        values = np.asarray(stimulus)
        floats = values.astype(np.float32)
    except (TypeError, ValueError):
        raise TectumError(f"{name} is not an array of numbers") from None
    if not floats.size:
        raise TectumError(f"{name} is empty")
    if not np.isfinite(floats).all():
        raise TectumError(f"{name} holds NaN or infinity")
    return floats / np.iinfo(values.dtype).max if values.dtype in (np.uint8, np.uint16, np.int16) else floats


def as_picture(image: ArrayLike, name: str, longest_px: int = 128) -> Floats:
    """RGB from 0 to 1, from grey or colour of any size and depth. Transparent parts become plain ground."""
    values = _numbers(image, name)
    if values.ndim not in (2, 3) or np.atleast_3d(values).shape[2] > 4:
        raise TectumError(f"{name} has shape {values.shape}, not (rows, columns) or (rows, columns, 3)")
    if values.min() < 0:
        values = (values - values.min()) / max(np.ptp(values), 1e-9)
    elif values.max() > 1:
        values = values / max(values.max(), 255)
    if (scale := longest_px / max(values.shape[:2])) < 1:
        size = [math.ceil(side * scale) for side in values.shape[1::-1]]
        values = np.asarray(cv2.resize(values, size, interpolation=cv2.INTER_AREA))
    values = np.atleast_3d(values)
    if values.shape[2] in (2, 4):
        colour, opacity = values[..., :-1], values[..., -1:]
        is_light = (colour * opacity).mean() > 0.9 * opacity.mean()
        values = colour * opacity + (1 - opacity) * (0 if is_light else 1)
    return np.ascontiguousarray(np.broadcast_to(values, (*values.shape[:2], 3)), np.float32)


def as_pixels(image: ArrayLike, name: str) -> Pixels:
    """The same as the retina takes it. A picture with transparency keeps that as a fourth channel."""
    picture, values = as_picture(image, name, 320), np.atleast_3d(image)
    if values.shape[2] in (2, 4):
        picture = np.dstack([picture, as_picture(values[..., -1], name, 320)[..., 0]])
    return np.asarray(np.round(255 * picture), np.uint8)


def cut_glimpse(image: Pixels, candidate: Candidate, side_px: int, margin: float) -> Floats:
    """A square around a candidate, in RGB from 0 to 1. A fourth channel is 1 on it and 0 on its ground."""
    box, figure = candidate.box, candidate.figure
    assert box is not None
    side = max(round(margin * max(box.width, box.height)), 4)
    patch = cv2.getRectSubPix(image, (side, side), (box.column, box.row))
    if figure is None:
        figure = np.asarray(cv2.circle(np.zeros((33, 33), np.uint8), (16, 16), 16, (255,), -1))
    across, down = box.width / figure.shape[1], box.height / len(figure)
    left, top = (side - 1 - box.width + across) / 2, (side - 1 - box.height + down) / 2
    mask = cv2.warpAffine(figure, np.array([[across, 0, left], [0, down, top]]), (side, side))
    return squared(np.asarray(cv2.merge([patch, mask]), np.uint8), side_px) / 255


def squared(picture: Floats | Pixels, side: int) -> Floats:
    return np.asarray(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def as_spectrogram(sound: ArrayLike, name: str, sample_rate: int = SAMPLE_RATE) -> Floats:
    """From a waveform of one channel or several, in either order of axes."""
    wave = _numbers(sound, name)
    if wave.ndim == 2:
        wave = wave.mean(axis=int(np.argmin(wave.shape)))
    if wave.ndim != 1:
        raise TectumError(f"{name} has shape {wave.shape}, not (samples,) or (channels, samples)")
    if len(wave) > MAX_SOUND_S * sample_rate:
        raise TectumError(f"{name} lasts {len(wave) / sample_rate:.0f} s, over the limit of {MAX_SOUND_S} s")
    wave = wave - wave.mean()
    if sample_rate != SAMPLE_RATE:
        from scipy.signal import resample_poly  # late: it is slow to import

        wave = resample_poly(wave, SAMPLE_RATE, sample_rate)
    return spectrogram(wave / (np.abs(wave).max() + 1e-30))
