"""Attention: all that biases the integration map and is neither a sight nor a sound.

Speech, learned value and novelty compete here. What is being shown counts for more than what stands still.
"""

import math
from dataclasses import dataclass, field

from pydantic import Field

from tectum.body.observation import SIGHT, STEP_S, Observation
from tectum.cognition.attention.places import AvertedGaze, RememberedPlace
from tectum.cognition.percepts import LONG_AGO_S, Bias, Candidate, Candidates, Focus, Heard
from tectum.settings import Settings

_DEAF_DRIVE = 0.2  # with no hearing, a speaker could be anywhere
_AVERSION = 0.35  # more than a silent candidate has on the visual map
_VOICELESS = 0.07  # about what an object has there: a voice is not taken to be its own
_RISE_S = 0.3  # for what has just come to gain its full pull
_PAUSE_S, _HUSH_S = 0.25, 1.5  # of silence after speech: a pause, and time for novelty to count again
_LIP_PAUSE_S = 0.3  # lips rest for this long within a turn
_STILL_LIPS = 0.1
_MURMUR = 0.05  # more than the voices that noise makes by chance
_MEMORY_SHARE = 0.6  # of its value that a candidate keeps out of view
_WITHIN_REACH = 0.3  # for what is near, or may be
_EXPECTANCY, _EXPECTANCY_S = 0.5, 5.0  # for one who has lately spoken: what will they do next?
_FIXATION = 0.04  # for being the target already
_UNHEARD_S = 0.5  # a longer silence ends a voice
_SUSPECT, _CLEARED_S = 1.0, 4.0  # a drive; for how long a face with still lips is above suspicion
_YIELDED_S = 3.0  # one who has just stopped is the last to be suspected
_GOOD = 0.35  # the value of something that is worth leaving a speaker for
_DOUBTFUL, _SURE = 0.6, 0.8  # values: strangers and likenesses reach the first, and goals the second


class AttentionConfig(Settings):
    """Each drive is added to the integration map's input at a candidate's place, where a speaker has 2."""

    novelty_drive: float = Field(0.42, ge=0, le=2)  # for anything in view that has not sated the agent
    value_drive: float = Field(0.5, ge=0, le=2)  # times IDRA's value
    shown_drive: float = Field(0.5, ge=0, le=5)  # for having just come or moved
    shown_value_drive: float = Field(2.8, ge=0, le=10)  # and then, times its value
    name_drive: float = Field(2.5, ge=0, le=10)  # for having just been named
    synchrony_drive: float = Field(0.3, ge=0, le=1)  # for lips that keep time with the sound
    speaker_drive: float = Field(0.12, ge=0, le=1)  # for having just spoken
    onset_drive: float = Field(1.0, ge=0, le=10)  # times the sound at a person who was silent


@dataclass
class AttentionState:
    murmur: float = 0.0  # the strength of voices, averaged
    hushed_s: float = LONG_AGO_S  # since anyone spoke
    ownerless_s: float = 0.0  # for how long a voice with no direction has been nobody's
    unheard_s: float = LONG_AGO_S
    remembered: RememberedPlace = field(default_factory=RememberedPlace)
    averted: AvertedGaze = field(default_factory=AvertedGaze)


class Attention:
    def __init__(self, config: AttentionConfig) -> None:
        self.config, self.recent = config, AttentionState()

    def reset(self) -> None:
        self.recent = AttentionState()

    def bias(self, obs: Observation, candidates: Candidates, heard: Heard, focus: Focus | None) -> Bias:
        """`focus` is the last step's."""
        state, attended = self.recent, focus.identity if focus else None
        voice = (
            heard.presence - 0.3
            if heard.microphones == 1
            else max((each.strength for each in heard.voices), default=0)
        )
        state.murmur += STEP_S / _PAUSE_S * (max(voice, 0) - state.murmur)
        talk = state.murmur > _MURMUR and voice > _MURMUR
        state.hushed_s = (
            0.0 if talk or any(each.cues.speaking for each in candidates) else state.hushed_s + STEP_S
        )
        naming = max((each.valuation.named for each in candidates), default=0.0)
        deaf = not heard.microphones
        drives = tuple(self._drive(each, each.identity == attended, naming, deaf) for each in candidates)
        if heard.microphones < 2:
            owned = any(each.cues.moved_s < _LIP_PAUSE_S if deaf else _has_voice(each) for each in candidates)
            state.unheard_s = 0.0 if deaf or voice > _MURMUR else state.unheard_s + STEP_S * heard.steadiness
            state.ownerless_s = 0.0 if owned or state.unheard_s > _UNHEARD_S else state.ownerless_s + STEP_S
            drives = tuple(
                drive + _suspicion(each, state.ownerless_s)
                for drive, each in zip(drives, candidates, strict=True)
            )
        everywhere = _DEAF_DRIVE * deaf
        if not len(obs["joints"]):
            return Bias(drives, (), everywhere)
        yaw, in_view = float(obs["pose"][SIGHT, 0]), [each for each in candidates if each.box]
        events = [
            each
            for each in in_view
            if each.valuation.known_s > _RISE_S and _shown(each) * _interest(each) > 0.4
        ]
        event = max(events, key=_promise, default=None) if self.config.shown_drive else None
        good = event is not None and _promise(event) >= _GOOD
        # In noise, faint speech passes for silence, so a pause must be seen as well as heard.
        stopped_s = min((each.cues.spoke_s for each in candidates), default=LONG_AGO_S)
        pause = _PAUSE_S < stopped_s < _HUSH_S and heard.presence < 0.3 and voice <= _MURMUR
        places = (
            state.remembered.follow(event, good, yaw, state.hushed_s < _HUSH_S, pause),
            state.averted.follow(
                [each for each in in_view if not _interest(each)], yaw, state.hushed_s > _HUSH_S
            ),
        )
        return Bias(drives, tuple(filter(None, places)), everywhere, state.hushed_s)

    def _drive(self, candidate: Candidate, attended: bool, naming: float, deaf: bool) -> float:
        """While something is named, all else loses most of its pull."""
        config, cues, valuation, shown = self.config, candidate.cues, candidate.valuation, _shown(candidate)
        # A person who begins to speak outweighs one who has been speaking for a while.
        speech = config.synchrony_drive * cues.lips * cues.synchrony
        speech += config.speaker_drive * math.exp(-cues.spoke_s)
        speech += config.onset_drive * candidate.animacy * max(cues.sound - 0.25, 0) * (1 - cues.adaptation)
        in_mind = 1 - (1 - _MEMORY_SHARE) * min(candidate.unseen_s / 2, 1)
        pull = config.value_drive * _sharpen(valuation.value) * in_mind
        pull += config.shown_value_drive * _sharpen(_promise(candidate)) * shown
        # What is merely new, or merely moves, waits until nobody speaks.
        # Without hearing it never knows that, and only moving lips are news.
        news = (cues.moved_s < _LIP_PAUSE_S) if deaf else valuation.novelty
        curiosity = config.novelty_drive * news * (candidate.unseen_s < _RISE_S) + config.shown_drive * shown
        curiosity += _EXPECTANCY * math.exp(-cues.spoke_s / _EXPECTANCY_S)
        quiet = min(self.recent.hushed_s / _HUSH_S, 1) ** 4
        pull += quiet * curiosity - (1 - quiet) * _VOICELESS * (not candidate.face)
        within_reach = (
            candidate.near or (candidate.unranged and valuation.novelty > 0)
        ) and candidate.unseen_s < _RISE_S
        pull += quiet * _WITHIN_REACH * within_reach * (0.5 + valuation.value)
        interest = _interest(candidate, attended)
        pull *= interest * (1 - 0.8 * naming)
        aversion = _AVERSION * (1 - interest) * max(1 - 3 * (cues.lips + cues.sound), 0)
        return speech + pull - aversion + config.name_drive * valuation.named + _FIXATION * attended


def _has_voice(candidate: Candidate) -> bool:
    return candidate.cues.spoke_s < _LIP_PAUSE_S and candidate.cues.lips > _STILL_LIPS


def _suspicion(candidate: Candidate, ownerless_s: float) -> float:
    """A voice with no direction sends the gaze to each person who has not been ruled out since it began.

    Lips that move then keep it, for as long as no other face has the voice.
    """
    cues = candidate.cues
    if not candidate.face:
        return 0.0
    moving = bool(candidate.box) * min(2 * cues.lips, 1)
    if not ownerless_s:
        return _SUSPECT * moving * _has_voice(candidate)
    if cues.cleared_s < min(ownerless_s + _LIP_PAUSE_S, _CLEARED_S):
        return _SUSPECT * moving
    unread = cues.cleared_s >= LONG_AGO_S and not candidate.animacy
    likely = 0.6 + 0.3 * max(math.sqrt(candidate.animacy), unread) + 0.15 * bool(candidate.box)
    return _SUSPECT * (likely * min(cues.spoke_s / _YIELDED_S, 1) + moving)


def _shown(candidate: Candidate) -> float:
    """0 to 1: how lately it came or moved. A learned goal that has just been found counts too."""
    valuation, shown = candidate.valuation, candidate.shown
    if valuation.thing is not None and valuation.known_s < 5:
        learned = min((valuation.value - valuation.instinct - _DOUBTFUL) / (_SURE - _DOUBTFUL), 1)
        shown = max(shown, learned * (1 - valuation.known_s / 5))
    return shown * min(valuation.known_s / _RISE_S, 1) * max(1 - candidate.unseen_s, 0)


def _sharpen(value: float) -> float:
    """A faint liking, as for anyone who has spoken, must not outbid a faint voice."""
    return value * min(value / _GOOD, 1) ** 2


def _promise(candidate: Candidate) -> float:
    """A person who has just come is worth a look, whoever it is."""
    return max(candidate.valuation.value, _GOOD * bool(candidate.face and candidate.shown))


def _interest(candidate: Candidate, attended: bool = False) -> float:
    """1 until the agent is nearly sated. It stays longer with a thing than it would turn to it."""
    return min(max((1 + 0.15 * attended - candidate.valuation.satiation) / 0.1, 0), 1)
