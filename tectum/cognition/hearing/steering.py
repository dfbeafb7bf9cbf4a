"""How well each place explains the audible cells.

A cell's whitened spectrum z is compared with the whitened spectrum u that a place would give, by
c = |u·z|² / |u|²|z|². Its likelihood is (1 − κc)⁻², where κ rises towards 1 with the cell's clarity.
"""

import math

import numpy as np

from tectum.arrays import Complexes, Floats, Ints, kernel
from tectum.body.geometry import SPEED_OF_SOUND
from tectum.cognition.hearing.cochlea import BIN_HZ, Cells

_RADIANS_PER_METRE = math.tau * BIN_HZ / SPEED_OF_SOUND  # in the first bin
_NOISE_CELLS = 50  # about this many a step are audible by chance
_SHARPEST_RATIO = 60.0  # the most trust put in the model of the head
_BATCH = 12  # cells multiplied together before one logarithm is taken; more could overflow


@kernel
def log_odds(
    bins: Ints,
    whitened: Complexes,
    trust: Floats,
    whiteners: Complexes,
    leads: Floats,
    gains: Floats,
    ignored: Floats,
) -> Floats:
    """For each place, the log odds that half the cells come from there, against from anywhere or from noise.

    Row 0 is plain. In row 1, places explain away their own cells, by their weights in `ignored`.
    """
    channels, places = leads.shape
    step_re, step_im = np.empty_like(leads), np.empty_like(leads)
    for channel in range(channels):
        for at in range(places):
            step_re[channel, at], step_im[channel, at] = _phasor(_RADIANS_PER_METRE * leads[channel, at])
    steer_re, steer_im = gains.copy(), np.zeros_like(gains)
    model_re, model_im = np.empty_like(leads), np.empty_like(leads)
    norm, fit_re, fit_im = (
        np.empty(places, np.float32),
        np.empty(places, np.float32),
        np.empty(places, np.float32),
    )
    odds, total = np.ones((2, places), np.float32), np.zeros((2, places), np.float32)
    distractors = np.flatnonzero(ignored)
    rows = 2 if len(distractors) else 1
    # Quantiles of c for white noise, which has the distribution Beta(1, channels − 1).
    chance_fits = np.empty(32, np.float32)
    for at in range(32):
        chance_fits[at] = 1 - ((at + 0.5) / 32) ** (1 / (channels - 1))
    noise_share = min(_NOISE_CELLS / len(bins), 1.0)
    reached = 0
    for cell in range(len(bins)):
        if bins[cell] > reached:
            for _ in range(int(bins[cell]) - reached):
                _turn(steer_re, steer_im, step_re, step_im)
            reached = int(bins[cell])
            norm[:] = 1e-30
            for row in range(channels):
                _combine(whiteners[reached, row, : row + 1], steer_re, steer_im, model_re[row], model_im[row])
                for at in range(places):
                    norm[at] += model_re[row, at] ** 2 + model_im[row, at] ** 2
        _combine(np.conj(whitened[cell]), model_re, model_im, fit_re, fit_im)
        power = 0.0
        for channel in range(channels):
            power += whitened[cell, channel].real ** 2 + whitened[cell, channel].imag ** 2
        kappa, likelihood, anywhere = np.float32(trust[cell] / power), fit_re, np.float32(0)
        for at in range(places):
            ratio = norm[at] / (norm[at] - kappa * (fit_re[at] ** 2 + fit_im[at] ** 2))
            likelihood[at] = ratio * ratio
            anywhere += ratio * ratio
        by_chance = np.float32(0)
        for fit in chance_fits:
            by_chance += 1 / (1 - np.float32(trust[cell]) * fit) ** 2
        rival = anywhere / places
        rival += noise_share * max(by_chance / len(chance_fits) - rival, 0)
        for row in range(rows):
            scale = np.float32(0.5 / rival)
            for at in range(places):
                odds[row, at] *= np.float32(0.5) + scale * likelihood[at]
            distraction = np.float32(0)
            for place in distractors:
                distraction += ignored[place] * likelihood[place]
            rival = max(rival, distraction)
            if (cell + 1) % _BATCH == 0 or cell + 1 == len(bins):
                _take_logarithms(odds[row], total[row])
    for at in range(places):
        total[1, at] = total[rows - 1, at]
    return total


@kernel
def _phasor(angle: float) -> tuple[float, float]:
    """The cosine and sine, from a series for a 32nd of the angle. Unlike the library's, it vectorises."""
    part = angle / 32
    squared = part * part
    cosine = 1 - squared * (1 / 2 - squared * (1 / 24 - squared * (1 / 720 - squared / 40320)))
    sine = part * (1 - squared * (1 / 6 - squared * (1 / 120 - squared / 5040)))
    for _ in range(5):
        cosine, sine = cosine * cosine - sine * sine, 2 * cosine * sine
    return cosine, sine


@kernel
def _take_logarithms(products: Floats, totals: Floats) -> None:
    """Add each product's logarithm to its total, from its exponent and mantissa. It starts again from 1."""
    bits = products.view(np.int32)
    for at in range(len(totals)):
        mantissa = np.float32(bits[at] & 0x7FFFFF) * np.float32(2**-23)
        ratio = mantissa / (mantissa + np.float32(2))
        series = ratio * (2 + ratio * ratio * (2 / 3 + ratio * ratio * (2 / 5 + ratio * ratio * 2 / 7)))
        totals[at] += ((bits[at] >> 23) - 127) * math.log(2) + series
    products[:] = 1


@kernel
def _turn(real: Floats, imaginary: Floats, step_re: Floats, step_im: Floats) -> None:
    """Advance every steering vector by one bin. Parts are kept apart so that the loops vectorise."""
    for channel in range(len(real)):
        for at in range(real.shape[1]):
            was_re, was_im = real[channel, at], imaginary[channel, at]
            real[channel, at] = was_re * step_re[channel, at] - was_im * step_im[channel, at]
            imaginary[channel, at] = was_re * step_im[channel, at] + was_im * step_re[channel, at]


@kernel
def _combine(weights: Complexes, real: Floats, imaginary: Floats, sum_re: Floats, sum_im: Floats) -> None:
    for at in range(len(sum_re)):
        sum_re[at], sum_im[at] = 0, 0
    for channel in range(len(weights)):
        weight_re, weight_im = np.float32(weights[channel].real), np.float32(weights[channel].imag)
        for at in range(len(sum_re)):
            sum_re[at] += weight_re * real[channel, at] - weight_im * imaginary[channel, at]
            sum_im[at] += weight_re * imaginary[channel, at] + weight_im * real[channel, at]


def trust_in(cells: Cells) -> Floats:
    """κ: a cell's spread comes from its noise and from the errors of the head model."""
    ratio = 1 / (1 / (cells.whitened.shape[1] * cells.clarity) + 1 / _SHARPEST_RATIO)
    trust: Floats = ratio / (1 + ratio)
    return trust


def measure_leads(cells: Cells, trust: Floats, start: Floats, gains: Floats) -> Floats:
    """The leads near `start` that explain the cells best, whether or not any place would give them."""
    leads, gains = start.astype(float), gains.astype(float)
    for _ in range(3):
        slope, curvature = _normal_equations(cells.bins, cells.whitened, trust, cells.whiteners, leads, gains)
        damping = 1e-3 * curvature.trace() / len(leads) + 1e-9
        leads += np.linalg.solve(curvature + damping * np.eye(len(leads)), slope)
    return leads


@kernel
def _normal_equations(
    bins: Ints, whitened: Complexes, trust: Floats, whiteners: Complexes, leads: Floats, gains: Floats
) -> tuple[Floats, Floats]:
    """One reweighted Gauss-Newton step, on the part of each z that u leaves unexplained."""
    channels = len(leads)
    slope, curvature = np.zeros(channels), np.zeros((channels, channels))
    parts = np.zeros((channels, channels), np.complex128)  # u is the sum of these columns, one a microphone
    model, along = np.empty(channels, np.complex128), np.empty(channels, np.complex128)
    for cell in range(len(bins)):
        wavenumber = _RADIANS_PER_METRE * bins[cell]
        model[:] = 0
        for column in range(channels):
            angle = wavenumber * leads[column]
            steer = gains[column] * complex(math.cos(angle), math.sin(angle))
            for row in range(column, channels):
                parts[row, column] = whiteners[bins[cell], row, column] * steer
                model[row] += parts[row, column]
        norm, power, fit = 0.0, 0.0, 0j
        for row in range(channels):
            norm += model[row].real ** 2 + model[row].imag ** 2
            power += whitened[cell, row].real ** 2 + whitened[cell, row].imag ** 2
            fit += np.conj(model[row]) * whitened[cell, row]
        source = fit / norm
        weight = trust[cell] / (1 - trust[cell] * (np.conj(fit) * source).real / power) ** 2 / power
        turned = 1j * wavenumber * source
        for column in range(channels):
            along[column] = 0
            for row in range(channels):
                along[column] += np.conj(model[row]) * parts[row, column]
                rest = whitened[cell, row] - source * model[row]
                slope[column] += weight * (np.conj(turned * parts[row, column]) * rest).real
        for column in range(channels):
            for other in range(channels):
                overlap = -(np.conj(along[column]) * along[other]).real / norm
                for row in range(channels):
                    overlap += (np.conj(parts[row, column]) * parts[row, other]).real
                curvature[column, other] += weight * (turned.real**2 + turned.imag**2) * overlap
    return slope, curvature
