"""Cutting the stream of sound into word-sized pieces."""

from dataclasses import dataclass, field

import numpy as np

from tectum.arrays import Floats, kernel
from tectum.cognition.idra.spectra import spectrogram

_LEAD_STEPS = 6  # kept from before the onset: soft consonants, and the background
_PAUSE_STEPS = 5  # of quiet, that end an utterance
_SHORTEST_STEPS, _LONGEST_STEPS = 12, 25  # of longer speech only the start is taken
_LEAST_SWELL = 8.0  # the loudest frame's power over the softest's; less is a flicker of the background
_ONSET = 16.0  # power over all that came just before, which starts a word afresh
_FADED, _FORGETTING = 0.01, 0.97  # power under the loudest of late, which is quiet; how that fades in a step


@dataclass
class Listening:
    blocks: list[Floats] = field(default_factory=list)  # the latest steps' audio
    steps: int = 0  # since the onset; 0 between utterances
    quiet_steps: int = _PAUSE_STEPS
    loudest: float = 0.0  # of late
    powers: list[list[float]] = field(default_factory=list)  # of each of those blocks, in each channel

    @property
    def died_away(self) -> bool:
        """Whether the utterance that has just ended was a word on its own, and not the start of more."""
        swells = np.max(self.powers - np.min(self.powers, axis=0), axis=1)
        return bool(self.quiet_steps or swells[-_LEAD_STEPS:].max() < 0.1 * swells.max())

    def follow(self, audio: Floats, voiced: bool) -> Floats | None:
        """The spectrogram of an utterance, at the step in which it ends. A word counts over its own hiss."""
        powers = [*self.powers, _variances(audio).tolist()]
        channels = list(zip(*powers, strict=True))
        swells = [max(each) - min(each) for each in channels]  # so one that only hums counts for nothing
        channel = swells.index(max(swells))
        now, before = channels[channel][-1], max(channels[channel][:-1], default=0.0)
        self.loudest = max(now, _FORGETTING * self.loudest)
        voiced = voiced and now > _FADED * self.loudest
        if voiced and (now > _ONSET * before or (not self.steps and self.quiet_steps >= _PAUSE_STEPS)):
            self.steps = 1
        elif self.steps:
            self.steps += 1
        self.quiet_steps = 0 if voiced else min(self.quiet_steps + 1, _PAUSE_STEPS)
        kept = _LEAD_STEPS + self.steps
        self.blocks, self.powers = [*self.blocks, audio.copy()][-kept:], powers[-kept:]
        if self.steps < (_SHORTEST_STEPS if self.quiet_steps == _PAUSE_STEPS else _LONGEST_STEPS):
            return None
        self.steps, levels = (
            0,
            spectrogram(np.hstack(self.blocks)[channel]),
        )  # a sum would cancel some pitches
        power = (10 ** (levels / 10)).sum(axis=0)
        return levels if power.max() > _LEAST_SWELL * power.min() else None


@kernel
def _variances(audio: Floats) -> Floats:
    variances = np.empty(len(audio))
    for channel in range(len(audio)):
        total = squares = 0.0
        for sample in range(audio.shape[1]):
            total += audio[channel, sample]
            squares += audio[channel, sample] * audio[channel, sample]
        variances[channel] = max(squares / audio.shape[1] - (total / audio.shape[1]) ** 2, 0.0)
    return variances
