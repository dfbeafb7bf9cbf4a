"""How far a sound holds its notes: music keeps its partials in place, while a voice's pitch glides."""

import math
from dataclasses import dataclass, field

import numpy as np

from tectum.arrays import Complexes, Floats
from tectum.body.observation import STEP_S

_BINS = slice(2, 66)  # up to 4 kHz
_LAG_STEPS, _MEMORY_S = 3, 1.5
_FLOOR = 1e-4  # of the strongest bin's power
_RIPPLE = np.array([-1, -1, 4, -1, -1]) / 5  # takes out the spectrum's broad shape


@dataclass
class HeldNotes:
    recent: list[tuple[float, Floats]] = field(default_factory=list)  # amplitudes and ripples
    likeness: float = 0.0
    weight: float = 1e-9

    def follow(self, spectra: Complexes) -> float:
        """From one channel's step. The correlation of its fine spectrum over 120 ms: about 0.2 in speech."""
        power = (spectra.real**2 + spectra.imag**2).sum(axis=1)
        ripple = np.convolve(np.log(power[_BINS] + _FLOOR * power.max() + 1e-12), _RIPPLE, "valid")
        amplitude, ripple = math.sqrt(power.sum()), ripple / (math.sqrt(ripple @ ripple) + 1e-9)
        self.recent.append((amplitude, ripple))
        if len(self.recent) > _LAG_STEPS:
            amplitude_before, before = self.recent.pop(0)
            weight, kept = min(amplitude, amplitude_before), math.exp(-STEP_S / _MEMORY_S)
            self.likeness = kept * self.likeness + weight * float(ripple @ before)
            self.weight = kept * self.weight + weight + 1e-12
        return self.likeness / self.weight
