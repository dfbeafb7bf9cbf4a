"""Which face owns the voice: its lips move, they keep time with the sound, and the sound is at its place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tectum.body.observation import SIGHT, STEP_S, Observation
from tectum.body.rig import Rig
from tectum.cognition.percepts import Candidate, Candidates, Heard, HearingLesson, SpeakerCues, identified
from tectum.cognition.speakers.config import SpeakerConfig
from tectum.cognition.speakers.lip_model import LipModel, StoredLipModel
from tectum.cognition.speakers.mirroring import MirrorState, MirrorWatch
from tectum.cognition.speakers.synchrony import SynchronyState
from tectum.cognition.speakers.tutoring import hearing_lesson, may_speak_unseen

_FULL_LIPS = 0.5  # talkers differ, so more motion than this counts no more
_LIP_RISE, _LIP_FALL = 0.5, 0.18  # per step, towards the measured lip motion
_ADAPTATION_S, _READING_S = 0.8, 0.22
_RENEWED = 0.867  # of the last step's sound: above this, it is more than the auditory map's own fading
_SYNCHRONOUS, _DIRECTED, _LIKELY = 4.0, 4.0, 0.6  # log odds
_SYLLABIC = 0.6  # speech comes and goes by more than this, and most music by less
_UNSUNG, _MUSICAL = 0.25, 15.0  # the least margin in speech; log odds for each unit that is lacking
_ARTICULATE, _IN_TIME = 0.18, 0.6  # a mouth's activity in speech, and the share that synchrony makes up for
_MIXED = 1.4  # log odds that are made up to each of several moving mouths, since a mixture fits each worse
_EXPLAINS, _RIVALRY = (
    3.0,
    0.7,
)  # log odds at which another's lips explain all of a voice; the share lost beyond
_UNABLE, _UNSEEN_LIPS = 0.5, 0.1  # the most speech of a still or unheard face; the claim of a hidden mouth


class Speech(NamedTuple):
    candidates: Candidates
    speaker: int | None  # the identity that the sound comes from
    lesson: HearingLesson


@dataclass
class SpeakersState:
    picture_s: float = 0.0  # since the last fresh picture
    synchrony: SynchronyState = field(default_factory=SynchronyState)
    mirror: MirrorState = field(default_factory=MirrorState)


class Speakers:
    def __init__(self, rig: Rig, config: SpeakerConfig, stored: StoredLipModel | None = None) -> None:
        self.rig, self.config, self.lip_model = rig, config, LipModel(stored)
        self._mirror = MirrorWatch(config.moving_lips)
        self.recent = SpeakersState()

    def reset(self) -> None:
        self.recent = SpeakersState()

    def attribute(
        self, obs: Observation, candidates: Candidates, heard: Heard, sounds: Sequence[float], learning: bool
    ) -> Speech:
        """`sounds` is the auditory map's activity at each candidate. Faces come first among those."""
        state, directed = self.recent, heard.microphones > 1
        state.picture_s += STEP_S
        faces = tuple(each for each in candidates if each.face)
        matches = state.synchrony.weigh(obs, faces, heard.bands, self.lip_model, self.config.synchrony_s)
        cues = [
            self._cues(each, sound, match, heard.microphones)
            for each, sound, match in zip(faces, [*sounds, *[0.0] * len(faces)], matches, strict=False)
        ]
        if obs["fresh"][SIGHT]:
            state.picture_s = 0.0
        # A voice from a face's own place is evidence enough, unless another there fits it better.
        if directed:
            log_odds = [max(match, -_DIRECTED / 2) + _DIRECTED for match in matches]
        else:
            voiced = _speech_log_odds(state.synchrony.modulation, heard.held)
            log_odds = [match + voiced for match in matches]
        cues = _share_out(cues, log_odds)
        claims = [each.speaking * each.sound * (each.lips + _UNSEEN_LIPS) * each.speech for each in cues]
        best = claims.index(max(claims)) if any(claims) else None
        if best is not None:
            cues[best] = cues[best]._replace(spoke_s=cues[best].heard_s)
        candidates = (
            *(each._replace(cues=own) for each, own in zip(faces, cues, strict=True)),
            *candidates[len(faces) :],
        )
        speaker = None if best is None else candidates[best]
        state.synchrony.learn(
            obs,
            speaker.identity if speaker else None,
            0.0 if best is None else matches[best],
            self.lip_model if learning else None,
        )
        yaw = float(obs["pose"][SIGHT, 0])
        lesson = hearing_lesson(heard, candidates, self.rig, yaw, self.config)
        if self._mirror.suspects(state.mirror, heard, candidates, yaw):
            lesson = lesson._replace(source=None)
        return Speech(candidates, speaker.identity if speaker else None, lesson)

    def _cues(self, face: Candidate, sound: float, match: float, microphones: int) -> SpeakerCues:
        """So far, `speaking` says only that its lips move while a sound may come from there.

        With one microphone, the lips must move as quickly as in speech.
        """
        config, before, directed, deaf = self.config, face.cues, microphones > 1, not microphones
        activity = self.recent.synchrony.mouths[face.identity].activity
        lips = _smooth_lips(face, min(self.recent.picture_s, 0.2))
        synchrony = math.tanh(match / _SYNCHRONOUS)
        articulate = activity > _ARTICULATE * (1 - _IN_TIME * max(synchrony, 0))
        moved_s = (
            0.0
            if (articulate if microphones == 1 else lips > config.moving_lips)
            else before.moved_s + STEP_S
        )
        heard_s = 0.0 if sound > max(config.heard_level, _RENEWED * before.sound) else before.heard_s + STEP_S
        spoke_s, read_s = before.spoke_s + STEP_S, before.read_s * bool(face.box)
        if face.lip_motion is not None:
            read_s = (read_s + self.recent.picture_s * (heard_s < _READING_S or deaf)) * (
                lips < config.moving_lips
            )
        cleared_s = 0.0 if read_s > _READING_S else before.cleared_s + STEP_S
        # Once someone has begun, the voice carries them through words that hardly move the lips.
        begun = spoke_s <= config.speech_hold_s + STEP_S
        moving = moved_s <= config.lip_hold_s * begun or (directed and may_speak_unseen(face))
        able = bool(face.box) and moving and heard_s <= config.speech_hold_s
        adaptation = before.adaptation + STEP_S / _ADAPTATION_S * ((spoke_s < 0.5) - before.adaptation)
        return SpeakerCues(
            lips, synchrony, sound, able, adaptation, moved_s, heard_s, spoke_s, read_s, cleared_s
        )


def _speech_log_odds(modulation: float, held: float) -> float:
    """Speech comes and goes in syllables, by far more than it holds its notes."""
    musical = _MUSICAL * max(_UNSUNG - (modulation - held), 0)
    return _LIKELY + 2 * math.log(min(modulation / _SYLLABIC + 1e-3, 1)) - musical


def _share_out(cues: Sequence[SpeakerCues], log_odds: Sequence[float]) -> list[SpeakerCues]:
    """A voice that one face explains is less likely another's, though two may speak at once."""
    shared = []
    for index, (each, own) in enumerate(zip(cues, log_odds, strict=True)):
        if others := [odds for at, odds in enumerate(log_odds) if at != index and cues[at].speaking]:
            own += _MIXED - _RIVALRY * max(max(others) - max(own, _EXPLAINS), 0)
        speech = (1 if each.speaking else _UNABLE) / (1 + math.exp(-own / 2))
        shared.append(each._replace(speech=speech, speaking=speech > 0.5))
    return shared


def coincidence(candidates: Candidates, identity: int | None) -> float:
    """0 to 1: how far a face and a voice are together at one candidate."""
    face = identified(candidates, identity)
    return (
        min(2 * face.cues.sound, 1.0) * min(2 * face.cues.lips, 1.0) if face and face.cues.speaking else 0.0
    )


def _smooth_lips(face: Candidate, interval_s: float) -> float:
    lips = face.cues.lips
    if face.lip_motion is None:
        return lips * (0.97 if face.box else 0.85)
    motion = min(face.lip_motion / _FULL_LIPS, 1.0)
    kept = math.pow(1 - (_LIP_RISE if motion > lips else _LIP_FALL), interval_s / STEP_S)
    return motion + kept * (lips - motion)
