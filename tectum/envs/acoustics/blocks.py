"""Convolution a step at a time, by overlap-save: a filter of up to one step's length, or several in a row."""

import cv2
import numpy as np

from tectum.arrays import Complexes, Floats, kernel
from tectum.body.observation import SAMPLE_RATE, STEP_SAMPLES

FFT_SIZE = 2 * STEP_SAMPLES
BINS = STEP_SAMPLES + 1
FREQUENCIES_HZ = np.arange(BINS) * SAMPLE_RATE / FFT_SIZE
FADE_IN = (np.arange(1, STEP_SAMPLES + 1) / STEP_SAMPLES).astype(np.float32)


def spectra_of(signals: Floats) -> Complexes:
    """Along the last axis, padded with zeros to two steps."""
    padded = np.zeros((*signals.shape[:-1], FFT_SIZE), np.float32)
    padded[..., : signals.shape[-1]] = signals
    both_halves = cv2.dft(padded.reshape(-1, FFT_SIZE), flags=cv2.DFT_ROWS | cv2.DFT_COMPLEX_OUTPUT)
    return np.asarray(both_halves).view(np.complex64).reshape(padded.shape)[..., :BINS].copy()


def last_step_of(spectra: Complexes) -> Floats:
    """The half of a circular convolution that has not wrapped round."""
    return np.fft.irfft(spectra)[..., STEP_SAMPLES:]


def slide(history: Floats, newest: Floats) -> None:
    """Move one step's samples in at the end of `history`."""
    history[..., :-STEP_SAMPLES] = history[..., STEP_SAMPLES:]
    history[..., -STEP_SAMPLES:] = newest


@kernel
def add_filtered(total: Complexes, inputs: Complexes, filters: Complexes) -> None:
    """Add inputs (n, bins) through filters (n, outputs, bins) to total (outputs, bins)."""
    for source in range(filters.shape[0]):
        for output in range(filters.shape[1]):
            for index in range(filters.shape[2]):
                total[output, index] += inputs[source, index] * filters[source, output, index]
