"""Whose lips make the voice, on signals whose answer is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tectum import Rig
from tectum.cognition.percepts import Box, Candidate, Heard, SpeakerCues
from tectum.cognition.speakers.config import SpeakerConfig
from tectum.cognition.speakers.speakers import Speakers

RIG = Rig(camera={"horizontal_fov_deg": 60}, microphones={"positions_m": [[0, 0, 0]]})
OBS = {"age": np.zeros(2), "fresh": np.ones(2), "pose": np.zeros((2, 2))}
OPENING, VOWEL = np.array([1, 1, 0.3, 0, 1, 1]), np.array([0.3, 1.5, 1.5, 1.2, 0])


def syllables(seed, steps=250):
    """How open a mouth is in each step: about four syllables a second, none like another."""
    noise = np.random.default_rng(seed).standard_normal(steps + 3)
    return np.convolve(noise, [0.3, 0.6, 0.6, 0.3], "valid")


def watched(mouths, voice, speakers=None, learning=True, lips=OPENING, bands=VOWEL):
    """Each face's cues at each step."""
    speakers, cues, history = speakers or Speakers(RIG, SpeakerConfig()), [SpeakerCues()] * len(mouths), []
    rng = np.random.default_rng(0)
    speakers.reset()
    for step in range(1, len(voice)):
        faces = tuple(
            Candidate(
                number, np.array([1.0, 0.3 * number, 0]), Box(0, 0, 1, 1), face=1.0, lip_motion=0.5,
                articulation=(mouth[step] - mouth[step - 1]) * lips + 0.15 * rng.standard_normal(6),
                cues=cues[number],
            )
            for number, mouth in enumerate(mouths)
        )  # fmt: skip
        heard = Heard(loudness=1.0, microphones=1, bands=voice[step] * bands + 0.3 * rng.standard_normal(5))
        cues = [each.cues for each in speakers.attribute(OBS, faces, heard, [0.5] * len(faces), learning)[0]]
        history.append(cues)
    return history


def shares(history):
    return np.mean([[each.speaking for each in cues] for cues in history[50:]], axis=0)


@pytest.mark.parametrize("late_steps", [-7, -3, 0, 3, 7])
def test_the_heard_one_of_two_talkers_speaks_and_the_cameras_offset_is_learned(late_steps):
    speakers, own = Speakers(RIG, SpeakerConfig()), syllables(1)
    assert shares(watched([syllables(2), own], np.roll(own, late_steps + 2), speakers)) == pytest.approx(
        [0, 1], abs=0.05
    )
    assert speakers.recent.synchrony.offset_s == pytest.approx(0.04 * late_steps + 0.016, abs=0.021)


def test_two_can_speak_at_once():
    one, other = syllables(1), syllables(2)
    assert shares(watched([one, other, 0 * one], one + other)) == pytest.approx([1, 1, 0], abs=0.1)


def test_beside_a_speaker_a_dubbed_a_chewing_and_a_smiling_mouth_do_not_speak():
    time_s, own = np.arange(250) * 0.04, syllables(1)
    chewing, smiling = np.sin(2 * np.pi * 1.5 * time_s), 3 * np.clip(np.sin(time_s), 0, 0.3)
    assert shares(watched([own, syllables(2), chewing, smiling], own)) == pytest.approx(
        [1, 0, 0, 0], abs=0.05
    )
    assert shares(watched([smiling], own))[0] == 0


def test_a_sound_that_does_not_come_and_go_is_not_speech():
    assert shares(watched([syllables(1)], np.zeros(250)))[0] < 0.05


def test_it_learns_what_else_goes_with_a_voice_and_a_frozen_agent_does_not():
    """Here the corners of the mouth follow the highest band, which the innate pairs hardly expect."""
    lips, bands = 0.5 * OPENING + [0, 0, 0, 2, 0, 0], VOWEL + np.array([0, 0, 0, 0, 1])
    scores = {}
    for learning in True, False:
        speakers = Speakers(RIG, SpeakerConfig())
        watched([syllables(1, 1500)], syllables(1, 1500), speakers, learning, lips, bands)
        weights = speakers.lip_model.learned.lips[:, 0]
        scores[learning] = abs(weights[3]) / np.linalg.norm(weights)
    assert scores[False] == 0 < 0.15 < scores[True]


@given(st.integers(0, 1000), st.floats(0, 1e3), st.floats(0, 50))
def test_speech_is_a_share_and_speaking_its_upper_half(seed, movement, loudness):
    for cues in watched([movement * syllables(seed, 30), syllables(1, 30)], loudness * syllables(seed, 30)):
        assert all(0 <= each.speech <= 1 and each.speaking == (each.speech > 0.5) for each in cues)
