"""What a mouth and a head do: the shapes of speech, and a listener's nods, smiles and chewing."""

import math
from typing import NamedTuple

import numpy as np

from tectum.arrays import Floats
from tectum.body.observation import SAMPLE_RATE, STEP_S, STEP_SAMPLES
from tectum.envs.acoustics.soundscape import SPEECH_RMS

LEAD_SAMPLES = round(0.07 * SAMPLE_RATE)  # lips take their shape before the sound
_EDGES = np.round(np.array([80, 400, 1500, 3500, 8000]) * STEP_SAMPLES / SAMPLE_RATE).astype(int)
_GESTURES_S = {"nod": (0.8, 1.8), "smile": (1.0, 3.0), "chew": (2.0, 5.0)}
_GESTURE_SHARES = (0.45, 0.35, 0.2)
_NOD, _NOD_HZ, _CHEW_HZ = 0.12, 2.0, 1.5


class Expression(NamedTuple):
    opening: float = 0.0  # 0 to 1
    spread: float = 0.0  # -1 for round lips, and 1 for a smile
    nod: float = 0.0  # radians downward


class Expressiveness:
    """Vowels open the mouth, and hums and hisses do not. Syllables differ in how far, beyond their sound."""

    def __init__(self, gestures_per_min: float, rng: np.random.Generator) -> None:
        self._chance, self._rng = gestures_per_min * STEP_S / 60, rng
        self._now, self._effort = Expression(), 0.0
        self._gesture, self._began_s, self._lasts_s = "", 0.0, 0.0

    def advance(self, time_s: float, coming: Floats | None) -> Expression:
        """`coming` is the step of sound that the lips now prepare, or None for someone who listens."""
        wanted = self._listen(time_s) if coming is None else self._speak(coming)
        self._now = Expression(
            *(now + 0.75 * (goal - now) for now, goal in zip(self._now, wanted, strict=True))
        )
        return self._now

    def _speak(self, sound: Floats) -> Expression:
        self._gesture, self._effort = "", 0.7 * self._effort + 0.18 * self._rng.standard_normal()
        power = np.abs(np.fft.rfft(sound, STEP_SAMPLES)) ** 2 * (2 / (STEP_SAMPLES * SPEECH_RMS) ** 2)
        hum, open_vowel, front_vowel, hiss = np.add.reduceat(power, _EDGES[:-1]).tolist()
        loudness = math.sqrt(0.3 * hum + 1.5 * open_vowel + 3 * front_vowel)
        opening = min((loudness / 1.7) ** 0.7 * math.exp(self._effort), 1.0)
        brightness = math.log((front_vowel + hiss + 0.002) / (0.05 * (hum + open_vowel) + 0.002))
        return Expression(opening, 0.7 * math.tanh(brightness / 2), 0.02 * -opening)

    def _listen(self, time_s: float) -> Expression:
        if time_s > self._began_s + self._lasts_s:
            self._gesture = ""
        if not self._gesture and self._chance and self._rng.random() < self._chance:
            self._gesture = str(self._rng.choice(list(_GESTURES_S), p=_GESTURE_SHARES))
            self._began_s, self._lasts_s = time_s, self._rng.uniform(*_GESTURES_S[self._gesture])
        if not self._gesture:
            return Expression()
        since_s = time_s - self._began_s
        swell = min(since_s / 0.3, (self._lasts_s - since_s) / 0.3, 1)
        if self._gesture == "nod":
            return Expression(nod=_NOD * swell * math.sin(math.pi * _NOD_HZ * since_s) ** 2)
        if self._gesture == "smile":
            return Expression(0.4 * swell, swell)
        return Expression(0.45 * swell * math.sin(math.pi * _CHEW_HZ * since_s) ** 2, -0.4 * swell)
