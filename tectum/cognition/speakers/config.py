"""The constants that decide who is speaking."""

from pydantic import Field

from tectum.settings import Settings


class SpeakerConfig(Settings):
    moving_lips: float = Field(0.3, ge=0, le=1)  # lips above this are seen to speak
    heard_level: float = Field(0.12, ge=0, le=1)  # auditory activity at a face for it to be heard
    speech_hold_s: float = Field(0.33, ge=0, le=5)  # a talker still speaks through a gap this long
    lip_hold_s: float = Field(0.6, ge=0, le=5)  # and through still lips for this long
    synchrony_s: float = Field(1.8, gt=0.1, le=10)  # over which lips are compared with the voice
    habituation_s: float = Field(0.3, gt=0, le=3600)  # of voice with no moving face, before it is ignored
    teaching_claim: float = Field(0.2, ge=0, le=1)  # lips times synchrony, for a face to calibrate hearing
