"""The odds that a mouth makes the voice, from how they change together at every offset in time.

A camera's offset from the sound is steady, so the offsets at which speakers have matched become likelier.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from tectum.arrays import Floats, kernel
from tectum.body.observation import HEARING, SIGHT, STEP_S, Observation
from tectum.cognition.percepts import Candidates
from tectum.cognition.speakers.lip_model import BANDS, MOVEMENTS, PAIRS, LipModel

_LIPS_LEAD_S = 0.04  # even in a true recording
OFFSETS_S = 0.02 * np.arange(-16, 17)  # by which the sound is later than the picture
_FIRST_GUESS = np.exp(-0.5 * (OFFSETS_S / 0.07) ** 2) + 0.04
_GUESS_S, _OFFSET_S = 1.5, 30.0  # of speech: that the first guess is worth, and that is remembered
_DOUBT = 0.5  # the first guess keeps this much, beside all that is remembered
_LEVELS, _BLOCK_MIDDLE_S = 32, 0.024  # steps of sound that are kept; from the middle of one to its end
_POWER_S, _LONGEST_S = 1.0, 0.25  # over which changes are measured against each other; between two pictures
_STILL_LIPS, _STEADY_SOUND = 0.08, 0.05  # powers below which changes are not scaled up
_ACTIVITY_S, _SLOW_S = 0.3, 0.06
_STOPPED, _STOPPED_S, _USUAL_S = 0.28, 0.4, 5.0  # a mouth that falls to this share soon loses its evidence
_SUDDEN = 5.0  # a power: a voice that starts from silence would dwarf the syllables after it
_SURE = 0.5  # log odds from which a face teaches
_TAKEN, _INTERVAL, _SCORED, _RAW = range(4)  # a reading's items: times, and then its movements and pairs


@dataclass
class MouthEvidence:
    readings: Floats = field(default_factory=lambda: np.zeros((0, _RAW + MOVEMENTS + PAIRS)))
    log_odds: Floats = field(default_factory=lambda: np.zeros(len(OFFSETS_S)))
    power: Floats = field(default_factory=lambda: np.zeros(PAIRS + 1))  # of each pair, and a count
    opening: float = 0.0  # its speed, smoothed: as much as a smile or chewing has
    activity: float = 0.0  # 0 to 1: how much it has lately moved more quickly than that
    usual_activity: float = 0.0  # its recent peak


@dataclass
class SynchronyState:
    now_s: float = 0.0
    taken_s: float = 0.0  # of the last picture
    levels: Floats = field(default_factory=lambda: np.zeros((0, BANDS)))  # the newest first
    power: Floats = field(default_factory=lambda: np.zeros(PAIRS + 1))
    offsets: Floats = field(default_factory=lambda: np.zeros(len(OFFSETS_S)))  # seconds of speech at each
    mouths: dict[int, MouthEvidence] = field(default_factory=dict)

    @property
    def prior(self) -> Floats:
        weights = self.offsets + _FIRST_GUESS * (
            (_GUESS_S + _DOUBT * self.offsets.sum()) / _FIRST_GUESS.sum()
        )
        return np.asarray(weights / weights.sum())

    @property
    def offset_s(self) -> float:
        return float(OFFSETS_S[self.prior.argmax()])

    @property
    def modulation(self) -> float:
        """How much the sound's formants have lately come and gone: about 1 in speech."""
        return math.sqrt(self.power[0] / (self.power[-1] + 1e-9))

    def weigh(
        self, obs: Observation, faces: Candidates, bands: Floats | None, model: LipModel, memory_s: float
    ) -> list[float]:
        """Take in a step, and give each face's log odds."""
        learned, (seen_s, heard_s) = model.learned, obs["age"][[SIGHT, HEARING]].tolist()
        self.now_s += STEP_S
        interval_s = self.now_s - seen_s - self.taken_s
        if obs["fresh"][SIGHT]:
            self.taken_s += interval_s
        if bands is not None or len(self.levels):
            newest = self.levels[:1] if bands is None else bands[None]
            self.levels = np.concatenate([newest, self.levels[: _LEVELS - 1]])
        self.mouths = {each.identity: self.mouths.get(each.identity) or MouthEvidence() for each in faces}
        if len(self.levels) < 2:
            return [0.0] * len(faces)
        levels = self.levels @ learned.bands
        _scaled(levels[0] - levels[1], self.power, _STEADY_SOUND, np.empty(PAIRS))
        heard_until_s, prior, log_odds = self.now_s - heard_s - _BLOCK_MIDDLE_S - _LIPS_LEAD_S, self.prior, []
        for face, mouth in zip(faces, self.mouths.values(), strict=True):
            if face.articulation is not None and 0 < interval_s < _LONGEST_S:
                reading = np.concatenate([(self.taken_s, interval_s, 0), face.articulation, np.empty(PAIRS)])
                _scaled(face.articulation @ learned.lips, mouth.power, _STILL_LIPS / 4, reading[-PAIRS:])
                mouth.readings = np.concatenate([mouth.readings, reading[None]])
                quick = float(face.articulation @ learned.lips[:, 0]) - mouth.opening
                mouth.opening += (1 - math.exp(-interval_s / _SLOW_S)) * quick
                mouth.activity += (1 - math.exp(-interval_s / _ACTIVITY_S)) * (
                    min(abs(quick), 1) - mouth.activity
                )
                mouth.usual_activity = max(
                    mouth.activity, mouth.usual_activity * math.exp(-interval_s / _USUAL_S)
                )
            elif obs["fresh"][SIGHT]:
                mouth.activity *= math.exp(-STEP_S / (_POWER_S if face.box else _ACTIVITY_S))
            stopped = mouth.activity < _STOPPED * mouth.usual_activity
            log_odds.append(
                _weigh(
                    mouth.readings, levels, heard_until_s, self.power, mouth.power, learned.correlations,
                    mouth.log_odds, math.exp(-STEP_S / (_STOPPED_S if stopped else memory_s)), prior,
                )
            )  # fmt: skip
        return log_odds

    def learn(self, obs: Observation, speaker: int | None, log_odds: float, model: LipModel | None) -> None:
        """Call after `weigh`. Readings that are done with go, and those of a sure speaker first teach."""
        heard_until_s = self.now_s - float(obs["age"][HEARING]) - _BLOCK_MIDDLE_S - _LIPS_LEAD_S
        for identity, mouth in self.mouths.items():
            while len(mouth.readings) and mouth.readings[0, _SCORED] == len(OFFSETS_S):
                reading, mouth.readings = mouth.readings[0], mouth.readings[1:]
                if identity != speaker or log_odds < _SURE:
                    continue
                likelihood = np.exp(mouth.log_odds - mouth.log_odds.max()) * _FIRST_GUESS
                self.offsets += reading[_INTERVAL] * (
                    likelihood / likelihood.sum() - self.offsets / _OFFSET_S
                )
                if model:
                    ago_s = heard_until_s - reading[_TAKEN] - OFFSETS_S[likelihood.argmax()]
                    changes = [_change(band, ago_s, reading[_INTERVAL]) for band in self.levels.T.copy()]
                    movements = reading[_RAW:-PAIRS]
                    model.learn(movements / math.sqrt(1 + movements @ movements / 20), np.array(changes))


@kernel
def _squashed(value: float) -> float:
    """A sudden change is one piece of evidence, however large."""
    return 1.2 * value / math.sqrt(1 + 0.3 * value * value)


@kernel
def _scaled(values: Floats, power: Floats, floor: float, out: Floats) -> None:
    """Take the values into their running power, and measure them against it."""
    kept = math.exp(-STEP_S / _POWER_S)
    power[-1] = kept * power[-1] + 1
    for pair in range(len(values)):
        power[pair] = kept * power[pair] + min(values[pair] ** 2, _SUDDEN)
        out[pair] = _squashed(values[pair] / math.sqrt(power[pair] / power[-1] + floor))


@kernel
def _change(levels: Floats, ago_s: float, interval_s: float) -> float:
    """Of a level that is kept for each step, over an interval that ended so long before the newest."""
    change = 0.0
    for sign, steps in (1.0, ago_s / STEP_S), (-1.0, (ago_s + interval_s) / STEP_S):
        place = min(max(steps, 0.0), len(levels) - 1.001)
        later = int(place)
        change += sign * (levels[later] + (place - later) * (levels[later + 1] - levels[later]))
    return change * math.sqrt(STEP_S / interval_s)


@kernel
def _weigh(
    readings: Floats,
    levels: Floats,
    heard_until_s: float,
    power: Floats,
    own: Floats,
    correlations: Floats,
    log_odds: Floats,
    kept: float,
    prior: Floats,
) -> float:
    """Score each reading at each offset whose sound has now come, and sum over the offsets.

    The likelihood is that of two correlated normal variables, against two that are independent.
    """
    for offset in range(len(log_odds)):
        log_odds[offset] *= kept
    for reading in readings:
        for offset in range(int(reading[_SCORED]), len(log_odds)):
            ago_s = heard_until_s - reading[_TAKEN] - OFFSETS_S[offset]
            if ago_s < -STEP_S / 4:
                break
            reading[_SCORED] += 1
            for pair in range(PAIRS):
                change = _change(levels[:, pair], ago_s, reading[_INTERVAL])
                heard = _squashed(change / math.sqrt(power[pair] / power[-1] + _STEADY_SOUND))
                # A mouth that hardly moves is expected to agree with nothing.
                seen = reading[_RAW + MOVEMENTS + pair]
                rho = correlations[pair] * math.sqrt(own[pair] / (own[pair] + _STILL_LIPS * own[-1]))
                fit = rho * (2 * seen * heard - rho * (seen * seen + heard * heard)) / (1 - rho * rho)
                log_odds[offset] += (fit - math.log(1 - rho * rho)) / 2
    odds = 0.0
    for offset in range(len(log_odds)):
        odds += prior[offset] * math.exp(log_odds[offset])
    return math.log(odds)
