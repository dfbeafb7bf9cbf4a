"""The cochlea: finds the cells of time and frequency where a new sound stands above the steady noise."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from tectum.arrays import Complexes, Floats, Ints, kernel
from tectum.body.observation import SAMPLE_RATE, STEP_S, STEP_SAMPLES
from tectum.cognition.hearing.config import HearingConfig
from tectum.cognition.percepts import BAND_EDGES_HZ

FRAME, HOP = 256, 128
BIN_HZ = SAMPLE_RATE / FRAME
MAX_CELLS = 160  # the clearest ones in a step; more add time and no accuracy

_WINDOW = np.hanning(FRAME + 2)[1:-1].astype(np.float32)
_AUDIBLE_RATIO = 1.8  # power over the background for a sound to count
_ECHO_DECAY = 0.8  # per frame, of the power expected to linger
_NOISY_SPEED = 2.0  # rad/s of the head from which its motors' noise is learned
_YOUNG_STEPS = 8
_SILENCE = 1e-12
_BAND_BINS = np.round(np.array(BAND_EDGES_HZ) / BIN_HZ).astype(np.int64)
_PEAK_DECAY, _BELOW_PEAK = 0.992, 1e-3  # per frame; of power


class Cells(NamedTuple):
    """One step's audible cells, in rising order of frequency."""

    bins: Ints  # (cells,) frequency in units of BIN_HZ
    whitened: Complexes  # (cells, channels) the spectrum, with the steady noise made white
    clarity: Floats  # (cells,) direct sound over noise and reverberation
    whiteners: Complexes  # (all bins, channels, channels) lower triangular
    loudness: float  # 0 in steady noise, growing with the log of the power above it


@dataclass
class NoiseEstimate:
    covariance: Complexes  # (bins, channels, channels)
    steps: Floats  # (bins,) how many steps that average holds
    loud_steps: Floats  # (bins,) for how long each bin has been steady at a higher level
    loud_level: Floats  # (bins,) that level

    def follow(self, spectra: Complexes, level: Floats, longest: float) -> None:
        _follow_noise(spectra, level, self.covariance, self.steps, self.loud_steps, self.loud_level, longest)


@dataclass
class CochleaState:
    tail: Floats  # the samples that the next frame starts with
    steady: NoiseEstimate
    motors: NoiseEstimate  # what is heard while the head turns fast
    echo: Floats  # (bins,) power expected to linger from earlier frames
    peaks: Floats = field(default_factory=lambda: np.zeros(len(_BAND_BINS) - 1))  # of each band's power


class Cochlea:
    def __init__(self, channels: int, config: HearingConfig) -> None:
        self.channels, self.config = channels, config
        self.first_bin = round(config.lowest_hz / BIN_HZ)
        self.bin_count = round(config.highest_hz / BIN_HZ) + 1

    def start(self) -> CochleaState:
        bins, channels = self.bin_count, self.channels
        steady, motors = (
            NoiseEstimate(np.zeros((bins, channels, channels), np.complex128), *np.zeros((3, bins)))
            for _ in range(2)
        )
        return CochleaState(np.zeros((channels, FRAME - HOP), np.float32), steady, motors, np.zeros(bins))

    def analyse(self, state: CochleaState, audio: Floats) -> Complexes:
        """The step's spectra, (bins, frames, channels)."""
        samples = np.concatenate([state.tail, audio], axis=1, dtype=np.float32)
        state.tail = samples[:, STEP_SAMPLES:]
        frames = _windowed(samples)
        spectra = np.asarray(cv2.dft(frames, flags=cv2.DFT_ROWS | cv2.DFT_COMPLEX_OUTPUT)).view(np.complex64)
        return spectra[:, : self.bin_count, 0].T.astype(complex, "C").reshape(self.bin_count, -1, len(audio))

    def band_levels(self, state: CochleaState, spectra: Complexes, rows: list[int]) -> Floats:
        """The step's log power in each band. What lies far below the recent peak counts as silence."""
        return _band_levels(spectra, np.array(rows, int), state.peaks)

    def find_cells(self, state: CochleaState, spectra: Complexes, rows: list[int], speed: float) -> Cells:
        """In the channels `rows`. `speed` is the head's, in rad/s: its motors' noise is expected."""
        config = self.config
        effort = min(speed / _NOISY_SPEED, 1.0)
        learning = state.motors if effort == 1 else state.steady if effort < 0.05 else None
        longest = config.background_s / STEP_S
        if not state.steady.steps[0]:
            state.steady.follow(spectra, np.zeros(self.bin_count), longest)
        expected = state.steady.covariance
        if learning is not state.steady and state.motors.steps[0]:
            expected = expected + effort * (state.motors.covariance - expected)
        used = spectra
        if len(rows) < self.channels:
            used, expected = spectra.take(rows, 2), expected.take(rows, 1).take(rows, 2)
        whiteners, whitened, power = _whiten(used, expected, state.steady.steps)
        level = power.sum(axis=1) / power.shape[1]
        clarity = _measure_clarity(power, state.echo, _ECHO_DECAY, config.echo_share)
        if learning:
            # A young average of the motors would take its own errors for sounds, and never grow.
            trusted = learning is state.steady or learning.steps >= _YOUNG_STEPS
            learning.follow(spectra, level * trusted, longest)
        clarity[: self.first_bin] = 0
        chosen = np.flatnonzero(clarity)
        if len(chosen) > MAX_CELLS:
            chosen = np.sort(chosen[np.argpartition(clarity.flat[chosen], -MAX_CELLS)[-MAX_CELLS:]])
        bins, frames = np.divmod(chosen, clarity.shape[1])
        excess = np.log(np.maximum(level[self.first_bin :] / 2, 1))
        loudness = float(excess.sum()) / len(excess)
        return Cells(bins, whitened[bins, frames], clarity[bins, frames], whiteners, loudness)


@kernel
def _windowed(samples: Floats) -> Floats:
    """A row for each channel of each frame."""
    channels = len(samples)
    frames = np.empty((STEP_SAMPLES // HOP * channels, FRAME), np.float32)
    for row in range(len(frames)):
        own = samples[row % channels, row // channels * HOP :]
        for at in range(FRAME):
            frames[row, at] = own[at] * _WINDOW[at]
    return frames


@kernel
def _band_levels(spectra: Complexes, rows: Ints, peaks: Floats) -> Floats:
    bins, frames, _ = spectra.shape
    levels = np.zeros(len(peaks))
    for band in range(len(peaks)):
        for frame in range(frames):
            power = _SILENCE
            for at in range(_BAND_BINS[band], min(_BAND_BINS[band + 1], bins)):
                for row in rows:
                    power += spectra[at, frame, row].real ** 2 + spectra[at, frame, row].imag ** 2
            peaks[band] = max(power, _PEAK_DECAY * peaks[band])
            levels[band] += math.log(power + _BELOW_PEAK * peaks[band]) / frames
    return levels


@kernel
def _whiten(spectra: Complexes, noise: Complexes, noise_steps: Floats) -> tuple[Complexes, Complexes, Floats]:
    """Divide by the Cholesky factor of the noise, after which a coherent fan has no direction."""
    bins, frames, channels = spectra.shape
    whiteners = np.zeros((bins, channels, channels), np.complex128)
    whitened = np.zeros((bins, frames, channels), np.complex128)
    power = np.zeros((bins, frames))
    factor = np.zeros((channels, channels), np.complex128)
    for at in range(bins):
        mean_power = 0.0
        for row in range(channels):
            mean_power += noise[at, row, row].real / channels
        # A young average is nearly singular, so it leans on white noise.
        doubt = 1e-4 + math.exp(-3 * noise_steps[at] / channels)
        for row in range(channels):
            for column in range(row + 1):
                rest = noise[at, row, column]
                for inner in range(column):
                    rest -= factor[row, inner] * np.conj(factor[column, inner])
                if row == column:
                    loading = doubt * 0.5 * (mean_power + noise[at, row, row].real)
                    factor[row, row] = math.sqrt(rest.real + loading + _SILENCE)
                else:
                    factor[row, column] = rest * (1 / factor[column, column].real)
            for column in range(row + 1):
                rest = 1.0 + 0j if row == column else 0j
                for inner in range(column, row):
                    rest -= factor[row, inner] * whiteners[at, inner, column]
                whiteners[at, row, column] = rest * (1 / factor[row, row].real)
            for frame in range(frames):
                value = 0j
                for column in range(row + 1):
                    value += whiteners[at, row, column] * spectra[at, frame, column]
                whitened[at, frame, row] = value
                power[at, frame] += (value.real**2 + value.imag**2) / channels
    return whiteners, whitened, power


@kernel
def _measure_clarity(power: Floats, echo: Floats, decay: float, share: float) -> Floats:
    """The precedence effect: a cell counts by how far it rises above noise and its own past."""
    clarity = np.zeros(power.shape)
    for at in range(power.shape[0]):
        for frame in range(power.shape[1]):
            masker = 1.0 + share * echo[at]
            if power[at, frame] > _AUDIBLE_RATIO + share * echo[at]:
                clarity[at, frame] = power[at, frame] / masker - 1.0
            echo[at] = decay * echo[at] + (1.0 - decay) * max(power[at, frame] - 1.0, 0.0)
    return clarity


@kernel
def _follow_noise(
    spectra: Complexes,
    level: Floats,
    noise: Complexes,
    steps: Floats,
    loud_steps: Floats,
    loud_level: Floats,
    longest: float,
) -> None:
    """Average each bin's covariance over its quiet moments. It needs no quiet lead-in.

    A bin far below its average forgets that average, which must have held speech. A bin that stays
    steadily loud for longer than any syllable has a new steady noise.
    """
    bins, frames, channels = spectra.shape
    share = np.zeros(bins)
    for at in range(bins):
        now, usual = 0.0, _SILENCE
        for channel in range(channels):
            usual += noise[at, channel, channel].real
            for frame in range(frames):
                now += (
                    spectra[at, frame, channel].real ** 2 + spectra[at, frame, channel].imag ** 2
                ) / frames
        share[at] = now / usual
    for at in range(bins):
        low, high = max(at - 2, 0), min(at + 3, bins)
        near_level, near_share = 0.0, 0.0
        for near in range(low, high):
            near_level += level[near] / (high - low)
            near_share += share[near] / (high - low)
        if near_level > 1.7:
            if not loud_level[at] / 4 < near_level < 4 * loud_level[at]:
                loud_steps[at], loud_level[at] = 0, near_level
            loud_steps[at] += 1
            if loud_steps[at] < 0.6 * longest:
                continue
            steps[at], loud_level[at] = min(steps[at], 5.0), near_level
        else:
            loud_steps[at] = 0
        if near_share < 0.3:
            steps[at] = min(steps[at], 10 * near_share)
        steps[at] = min(steps[at] + 1, longest)
        for row in range(channels):
            for column in range(channels):
                product = 0j
                for frame in range(frames):
                    product += spectra[at, frame, row] * np.conj(spectra[at, frame, column])
                noise[at, row, column] += (product * (1 / frames) - noise[at, row, column]) * (1 / steps[at])
