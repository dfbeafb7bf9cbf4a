"""Finds the voices in each step's sound, in the body frame, on any array of microphones."""

import logging
import math
from dataclasses import dataclass, field

import numpy as np

from tectum.arrays import Complexes, Floats
from tectum.body.geometry import head_rotation, unit_vector
from tectum.body.observation import HEARING, STEP_S, Observation
from tectum.body.rig import Rig
from tectum.cognition.hearing.cochlea import Cells, Cochlea, CochleaState
from tectum.cognition.hearing.config import HearingConfig
from tectum.cognition.hearing.evidence import Evidence
from tectum.cognition.hearing.faults import FaultFinder, FaultsState
from tectum.cognition.hearing.grid import AZIMUTH_STEP, AZIMUTHS, ELEVATIONS
from tectum.cognition.hearing.head import Calibration, HeadModel, StoredHearing
from tectum.cognition.hearing.lessons import (
    INFANCY_LESSONS,
    DelayMeasurement,
    is_worth_measuring,
    take_credited,
)
from tectum.cognition.hearing.microphones import Shadow, WorkingArray, are_on_a_head
from tectum.cognition.hearing.notes import HeldNotes
from tectum.cognition.hearing.steering import log_odds, measure_leads, trust_in
from tectum.cognition.percepts import TALKING_DISTANCE_M, Heard, HearingLesson, Voice

_STILL = 0.1  # rad/s
_MOTOR_DECAY = 0.4  # per step, of the noise expected once the head has stopped
_ELEVATION_DOUBT = 0.4  # share of a heard elevation that a newborn discounts

_log = logging.getLogger(__name__)


@dataclass
class EarsState:
    cochlea: CochleaState
    channels: FaultsState
    checkpoints: list[Calibration]  # as it was the last two times that every channel was found sound
    shadow: Shadow = field(default_factory=Shadow)
    evidence: Evidence = field(default_factory=Evidence)
    notes: HeldNotes = field(default_factory=HeldNotes)
    pose: Floats | None = None
    speed: float = 0.0  # of the head, fading as the noise of its motors does
    measurements: list[DelayMeasurement] = field(default_factory=list)
    steps: int = 0
    still_steps: int = 0


class Ears:
    def __init__(self, rig: Rig, config: HearingConfig, stored: StoredHearing | None = None) -> None:
        self.config = config
        self.head = HeadModel(rig, config)
        self.cochlea = Cochlea(rig.channels, config)
        # A wide array tells places apart more finely than the grid does, and hears distance too.
        turns = AZIMUTH_STEP * (np.arange(4) - 1.5) / 4 if self.head.wide else np.zeros(1)
        distances = [1.0, 1.5, 2.5] if self.head.wide else [TALKING_DISTANCE_M]
        azimuths, elevations = np.meshgrid(AZIMUTHS, ELEVATIONS)
        places = [far * unit_vector(azimuths + turn, elevations) for turn in turns for far in distances]
        self.places = np.ascontiguousarray(np.reshape(places, (-1, 3)).T)
        self._finder = FaultFinder(self.head.positions, self.cochlea.bin_count)
        self._array = WorkingArray(self.head.positions, [])
        self._names, self._warned = rig.microphones.listed, set[tuple[int, str]]()
        self._others = (
            {each.microphones_m: each for each in stored.calibrations if each.lessons} if stored else {}
        )
        innate = self.head.uncalibrated(are_on_a_head(self.head.positions, rig.joints is not None))
        self.learned = self._others.pop(rig.microphones.positions_m, innate)
        self.reset()

    def stored(self) -> StoredHearing:
        return StoredHearing(calibrations=[*self._others.values(), self.learned])

    def reset(self) -> None:
        self.recent = EarsState(self.cochlea.start(), self._finder.start(), [self.learned])

    def listen(self, obs: Observation, learning: bool) -> Heard:
        state, config = self.recent, self.config
        state.steps += 1
        pose = obs["pose"][HEARING].astype(float)
        before, state.pose = pose if state.pose is None else state.pose, pose
        # Saccadic suppression: a fast turn smears directions and adds the motors' noise.
        speed = state.speed = max(math.dist(pose, before) / STEP_S, _MOTOR_DECAY * state.speed)
        steadiness = 1 / (1 + (speed / config.blurring_speed) ** 4)
        state.evidence.fade(steadiness, config)
        if not (obs["fresh"][HEARING] and obs["audio"].any()):
            return Heard((), None, 0.0, steadiness, self._working().count)
        spectra = self.cochlea.analyse(state.cochlea, obs["audio"])
        if self.cochlea.channels > 1:
            self._watch_channels(obs["audio"], spectra)
        array = self._working()
        cells = self.cochlea.find_cells(state.cochlea, spectra, array.rows, speed)
        state.still_steps += speed < _STILL
        bands = self.cochlea.band_levels(state.cochlea, spectra, array.rows)
        if array.count < 2 or len(cells.bins) < 3 or steadiness < 0.05:
            held = state.notes.follow(spectra[..., array.rows[0]]) if array.count == 1 else 0.0
            return Heard((), None, cells.loudness * steadiness, steadiness, array.count, bands, held)

        rotation = head_rotation(*(pose + before) / 2)
        voices, loudest = self._locate(cells, rotation, steadiness, learning and not array.faults)
        if loudest and loudest.strength > 0.5 and self._may_be_ears() and not array.faults:
            towards = unit_vector(loudest.azimuth, 0.0) @ rotation @ self.head.offsets[0]
            state.shadow.measure(spectra, cells, 2 * float(towards) / self.head.aperture)
        return Heard(voices, loudest, cells.loudness * steadiness, steadiness, array.count, bands)

    def learn(self, lesson: HearingLesson) -> None:
        """Take what sight made of the step just heard. It calibrates only if it listened to learn."""
        state, reach = self.recent, math.radians(self.config.lesson_reach_deg)
        if lesson.source is not None:
            for measured in take_credited(state.measurements, lesson.source, state.steps, reach):
                self.learned = self.head.learn(
                    self._calibration(), lesson.source, measured.rotation, measured.leads
                )
        for ignoring in lesson.ignoring:
            state.evidence.ignore(*ignoring)

    def _may_be_ears(self) -> bool:
        return self.cochlea.channels == 2 and self.learned.on_head and not self.learned.lessons

    def _calibration(self) -> Calibration:
        """Until its first lesson, a pair that casts no shadow is taken to be in open air."""
        in_open_air = self._may_be_ears() and self.recent.shadow.is_absent
        return self.learned.model_copy(update={"on_head": False}) if in_open_air else self.learned

    def _working(self) -> WorkingArray:
        if self._array.faults != self.recent.channels.faults:
            self._array = WorkingArray(self.head.positions, self.recent.channels.faults)
        return self._array

    def _watch_channels(self, audio: Floats, spectra: Complexes) -> None:
        """A fault is found some time after it begins, so what was heard and learned meanwhile is undone."""
        state, before = self.recent, self._working()
        judged = self._finder.follow(state.channels, audio, spectra)
        now = self._working()
        if judged and not (now.faults or state.channels.suspected):
            state.checkpoints = [state.checkpoints[-1], self.learned]
        was, faulty = ({fault.channel for fault in each.faults} for each in (before, now))
        if faulty == was:
            return
        if not was:
            self.learned, state.checkpoints = state.checkpoints[0], state.checkpoints[:1]
        if not set(now.rows) <= set(before.rows):
            state.cochlea, state.still_steps = (
                self.cochlea.start(),
                0,
            )  # it knows nothing of that channel's noise
        state.evidence, state.shadow, state.measurements = Evidence(), Shadow(), []
        for fault in now.faults:
            if fault.channel not in was and fault[:2] not in self._warned:
                self._warned.add(fault[:2])
                _log.warning(f"{fault.describe(self._names)}: {now.describe(self._names)}.")
        for channel in was - faulty:
            _log.info(f"Sound channel {self._names[channel]} works again.")

    def _locate(
        self, cells: Cells, rotation: Floats, steadiness: float, learning: bool
    ) -> tuple[tuple[Voice, ...], Voice | None]:
        state, array, lessons = self.recent, self._working(), self.learned.lessons
        leads, gains = self.head.predict(self._calibration(), self.places, rotation)
        if array.faults:
            leads, gains = leads[array.rows], gains[array.rows] * array.gains
        trust, ignored = trust_in(cells), state.evidence.distractors(leads.shape[1])
        odds = log_odds(cells.bins, cells.whitened, trust, cells.whiteners, leads, gains, ignored)
        if (ruled_out := array.ruled_out(self.places, rotation)) is not None:
            odds[:, ruled_out] = 0
        # The first estimates of a noise are poor.
        practice = min(
            state.still_steps, state.cochlea.motors.steps.mean() if state.speed > _STILL else math.inf
        )
        weight, facing = steadiness * min(practice / 8, 1.0) ** 2, math.atan2(rotation[1, 0], rotation[0, 0])
        # Elevation rests on a few microseconds, so it is believed only as far as sight has confirmed it.
        belief = 1 - _ELEVATION_DOUBT / (1 + lessons / INFANCY_LESSONS) if array.tells_up_from_down else 0.0
        voices, plain = (
            tuple(voice._replace(elevation=belief * voice.elevation) for voice in found)
            for found in state.evidence.gather(odds, weight, facing, self.config)
        )
        if (
            learning
            and voices
            and steadiness > 0.9
            and is_worth_measuring(voices[0], facing, lessons, state.steps)
        ):
            place = state.evidence.best_place(voices[0].azimuth, odds)
            measured = measure_leads(cells, trust, leads[:, place], gains[:, place])
            state.measurements = [
                *state.measurements[-40:],
                DelayMeasurement(state.steps, voices[0].azimuth, rotation, measured),
            ]
        return voices, plain[0] if plain else None
