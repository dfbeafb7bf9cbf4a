"""A body whose senses are a video file and its sound."""

import logging
import math
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tectum.arrays import Floats
from tectum.body.base import Body, Info, StepResult
from tectum.body.observation import MAX_AGE_S, SAMPLE_RATE, STEP_S, STEP_SAMPLES, Observation
from tectum.body.rig import IMAGE_WIDTH, MAX_IMAGE_WIDTH, Camera, Microphones, Rig
from tectum.errors import TectumError
from tectum.files.media import DecodedImage, DecodedSound, describe, stream_pictures, stream_sound

STEP_MS = round(STEP_S * 1000)
MAX_FRAME_S = 600  # no picture stands for longer: such a gap is a broken clock
_JITTER_SAMPLES = 400  # timestamps wander by less than this where no sound is missing
_MISMATCH_S = 1.0
_USUAL_FOV_DEG = 65  # along the longer side, of a phone or a webcam


class FrameSpan(NamedTuple):
    """When a frame shows, from the first frame's start. Some containers keep only whole milliseconds."""

    start_ms: int
    end_ms: int


class MediaFile(Body):
    """A fixed camera. An episode lasts as long as the video, and holds little of it in memory.

    The sound is the video's own, kept in step by its timestamps, or else the file `audio`, which
    starts `audio_start_s` after the first frame. `info["frames"]` lists the frames that began in a step.
    With no rig, the sound is mixed to one channel. A sound file alone has an unseen frame in each step.
    """

    def __init__(
        self,
        video: str | Path,
        rig: Rig | None = None,
        audio: str | Path | None = None,
        audio_start_s: float = 0.0,
    ) -> None:
        self._video, self._audio, self._audio_start_s = video, audio or video, audio_start_s
        if not abs(audio_start_s) < 24 * 3600:
            raise TectumError(f"the sound must start within a day of the video, not at {audio_start_s} s")
        contents, channels = describe(video), describe(self._audio).channels
        self.duration_s, self.has_video = contents.duration_s, contents.has_video
        still: dict[str, Any] = {"joints": None, "real": True}
        self._first_s, self.size, aspect_ratio = 0.0, (0, 0), 1.0  # `size` is the video's own, upright
        if self.has_video or audio or not channels:
            with closing(stream_pictures(video, MAX_IMAGE_WIDTH)) as pictures:
                first = next(pictures)
                aspect_ratio = MAX_IMAGE_WIDTH / len(first.image)
            self._first_s, self.size = first.time_s, first.size
            widest = min(first.size[0], int(MAX_IMAGE_WIDTH * min(aspect_ratio, 1)))
            width = (rig and rig.camera.width_px) or max(widest, IMAGE_WIDTH)
            with closing(stream_pictures(video, width)) as pictures:
                still |= {"camera.width_px": width, "camera.aspect_ratio": width / len(next(pictures).image)}
        elif rig is None or rig.channels < 2:
            raise TectumError(
                f"{video} has no picture, so only microphones can tell where a voice is:"
                " give a --rig that places two or more"
            )
        if not channels and (audio or (rig and rig.channels)):
            raise TectumError(f"{self._audio} has no sound: give the sound's own file with --audio")
        self._channels = rig and rig.microphones.channels_of(self._audio, channels)
        super().__init__((rig or _assumed_rig(video, aspect_ratio, channels)).changed(still, video))
        self._steps = self._stream()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._steps.close()
        self._steps = self._stream()
        obs, _, _, _, info = next(self._steps)
        return obs, info

    def step(self, action: Floats) -> StepResult:
        return next(self._steps)

    def close(self) -> None:
        self._steps.close()

    def _stream(self) -> Generator[StepResult, None, None]:
        frames = self._frames() if self.has_video else self._unseen_frames()
        blocks = _in_steps(self._sounds(), self.rig.channels)
        shown = upcoming = next(frames, None)
        assert shown is not None
        now_ms = filled_steps = 0
        ended = False
        while True:
            now_ms += STEP_MS
            began = []
            while upcoming and upcoming[0].start_ms < now_ms:
                shown, upcoming = upcoming, next(frames, None)
                began.append(shown[0])
            frame, picture = shown
            audio, heard = next(blocks)
            if not (ended or began or upcoming) and now_ms > frame.end_ms:
                ended = True
                self._warn_of_silence(filled_steps * STEP_S)
            filled_steps += not heard
            obs = Observation(
                image=self.rig.camera.unmirror(picture.image),
                audio=audio,
                joints=np.zeros(0, np.float32),
                touch=self._felt(),
                age=np.array([min((now_ms - frame.start_ms) / 1000, MAX_AGE_S), 0], np.float32),
                pose=np.zeros((2, 2), np.float32),
                fresh=np.array([bool(began) and self.has_video, heard], np.int8),
            )
            yield obs, 0.0, False, ended, {"frames": tuple(began)}

    def _frames(self) -> Iterator[tuple[FrameSpan, DecodedImage]]:
        """A frame lasts until the next begins."""
        pictures = stream_pictures(self._video, self.rig.camera.shape[1])
        picture: DecodedImage | None = next(pictures)
        start_ms = 0
        while picture:
            following = next(pictures, None)
            end_s = following.time_s if following else picture.time_s + picture.duration_s
            end_ms = max(round((end_s - self._first_s) * 1000), start_ms)
            if abs(end_s - picture.time_s) > MAX_FRAME_S:
                raise TectumError(
                    f"{self._video}: its clock jumps by more than {MAX_FRAME_S} s at {start_ms / 1000:.1f} s"
                )
            yield FrameSpan(start_ms, end_ms), picture
            picture, start_ms = following, end_ms

    def _unseen_frames(self) -> Iterator[tuple[FrameSpan, DecodedImage]]:
        dark = DecodedImage(0.0, STEP_S, self.size, lambda: np.zeros((*self.rig.camera.shape, 3), np.uint8))
        start_ms = 0
        for time_s, samples in self._sounds():
            while start_ms < (time_s + samples.shape[1] / SAMPLE_RATE) * 1000 - 1:
                yield FrameSpan(start_ms, start_ms := start_ms + STEP_MS), dark
        if not start_ms:
            raise TectumError(f"{self._audio} has no sound from time 0 on")

    def _sounds(self) -> Iterator[DecodedSound]:
        """Timed from the first frame."""
        if not self.rig.channels:
            return
        origin_s = self._first_s if self.has_video and Path(self._audio).samefile(self._video) else None
        for sound in stream_sound(self._audio):
            origin_s = sound.time_s if origin_s is None else origin_s
            samples = (
                sound.samples[self._channels] if self._channels else sound.samples.mean(0, keepdims=True)
            )
            yield DecodedSound(sound.time_s - origin_s + self._audio_start_s, samples)

    def _warn_of_silence(self, filled_s: float) -> None:
        if filled_s > _MISMATCH_S:
            logging.getLogger(__name__).warning(
                f"{self._audio} has no sound for {filled_s:.1f} s of the video; that part was taken as silent"
            )


def _assumed_rig(video: str | Path, aspect_ratio: float, channels: int) -> Rig:
    tangent = math.tan(math.radians(_USUAL_FOV_DEG / 2)) * min(aspect_ratio, 1)
    fov_deg = max(round(2 * math.degrees(math.atan(tangent))), 10)
    hearing = {0: "It has no sound, so nobody is heard", 1: "Its sound has no direction"}.get(
        channels, f"Its {channels} channels of sound are mixed to one"
    )
    logging.getLogger(__name__).warning(
        f"With no rig, assuming that the camera of {video} is level and sees {fov_deg}° across. {hearing}."
    )
    microphones = Microphones(positions_m=((0, 0, 0),) * bool(channels))
    return Rig(camera=Camera(horizontal_fov_deg=fov_deg), microphones=microphones)


def _in_steps(sounds: Iterator[DecodedSound], channels: int) -> Iterator[tuple[Floats, bool]]:
    """Endless steps of sound from time 0, with silence where there is none, and whether each is whole."""
    block, heard = np.zeros((channels, STEP_SAMPLES), np.float32), 0
    block_start, position = 0, None
    for time_s, samples in sounds:
        stamped = round(time_s * SAMPLE_RATE)
        if position is None or abs(stamped - position) > _JITTER_SAMPLES:
            position = stamped
        end = position + samples.shape[1]
        while True:
            first, last = max(position, block_start), min(end, block_start + STEP_SAMPLES)
            if first < last:
                part = samples[:, first - position : last - position]
                block[:, first - block_start : last - block_start] = part
                heard += last - first
            if end < block_start + STEP_SAMPLES:
                break
            yield block.clip(-1, 1), heard >= STEP_SAMPLES
            block, heard, block_start = np.zeros_like(block), 0, block_start + STEP_SAMPLES
        position = end
    while True:
        yield block.clip(-1, 1), not channels
        block = np.zeros_like(block)
