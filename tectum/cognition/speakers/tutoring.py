"""What sight teaches hearing: where voices really come from, and which of them to ignore."""

import math
from collections.abc import Iterator

from tectum.arrays import Floats
from tectum.body.geometry import wrapped
from tectum.body.observation import STEP_S
from tectum.body.rig import Rig
from tectum.body.robot_model import YAW
from tectum.cognition.percepts import Candidate, Candidates, Heard, HearingLesson, Ignoring, Voice
from tectum.cognition.speakers.config import SpeakerConfig

_CLEAR_VOICE = 0.3
_AT_VOICE = math.radians(5)


def hearing_lesson(
    heard: Heard,
    candidates: Candidates,
    rig: Rig,
    yaw: float,
    config: SpeakerConfig,
) -> HearingLesson:
    source, ignoring = None, list[Ignoring]()
    if heard.loudest and heard.loudest.strength > _CLEAR_VOICE:
        movers = [each for each in candidates if each.box and each.cues.lips > config.moving_lips]
        source = _teacher(movers, config)
        if any(may_speak_unseen(each) and _apart(each, heard.loudest) < _AT_VOICE for each in candidates):
            ignoring.append(Ignoring(heard.loudest, -min(STEP_S / config.habituation_s, 0.5)))
        elif rig.joints or any(each.box and each.face > 0.5 for each in candidates):
            # With no head to turn and no face in view, a voice distracts from nothing.
            ignoring += _faceless(heard.loudest, movers, rig, yaw, config)
    return HearingLesson(source, tuple(ignoring))


def may_speak_unseen(face: Candidate) -> bool:
    """A person's mouth may be moving, for all that the eyes can tell. A doubtful face must show life."""
    return bool(face.box) and face.mouth_hidden and (face.animacy > 0.3 or face.face > 0.92)


def _keeps_time(face: Candidate, config: SpeakerConfig) -> bool:
    """On sight alone: it does not rest on the calibration that it may teach."""
    return face.cues.lips * face.cues.synchrony > config.teaching_claim


def _apart(face: Candidate, voice: Voice) -> float:
    return abs(wrapped(face.direction[0] - voice.azimuth))


def _teacher(movers: list[Candidate], config: SpeakerConfig) -> Floats | None:
    """A face teaches when its lips keep time with the sound, and no other's move nearly as much.

    Synchrony alone would not do: two people's syllables often match by chance.
    """
    if not movers:
        return None
    face, *others = sorted(movers, key=lambda each: -each.cues.lips)
    alone = all(other.cues.lips < face.cues.lips / 2 for other in others)
    return face.position if alone and _keeps_time(face, config) else None


def _faceless(
    voice: Voice, movers: list[Candidate], rig: Rig, yaw: float, config: SpeakerConfig
) -> Iterator[Ignoring]:
    """A voice with no moving face comes to be ignored, once its place has been looked at.

    Not while anyone in view is talking: it may be their echo, or their voice through a prism.
    """
    rate = min(STEP_S / config.habituation_s, 0.5)
    for face in movers:
        if _keeps_time(face, config) and _apart(face, voice) < _AT_VOICE:
            yield Ignoring(voice, -2 * rate)
    if not movers:
        view = 0.4 * math.radians(rig.camera.horizontal_fov_deg)
        if abs(wrapped(voice.azimuth - yaw)) < view:
            yield Ignoring(voice, rate * voice.strength)
        elif abs(voice.azimuth) > view + (rig.robot.joints[YAW].high if rig.robot else 0):
            # It can never be looked at. Slowly, as echoes of real talkers come from behind too.
            yield Ignoring(voice, rate * voice.strength / 5)
