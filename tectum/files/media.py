"""Reading sound and video as streams, whatever their container."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer, Type
from av.stream import Disposition
from av.video.reformatter import Interpolation, VideoReformatter

from tectum.arrays import Floats, Pixels
from tectum.body.observation import SAMPLE_RATE, STEP_S
from tectum.errors import TectumError

MAX_PIXELS = 8192 * 8192
_STATE_THEIR_LENGTH = ("mov", "matroska", "flac")  # for other formats FFmpeg may only have guessed it
_SLACK_S = 0.25  # headers round, and count codecs' padding
_UNKNOWN_RIFF_SIZE = 0x7FFF0000  # from here up, left by recorders that could not go back to fill it in
_SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# Before 19, av refuses a file with a tag that is not UTF-8 unless told otherwise. 19 has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}

Kind = Literal["audio", "video"]


@dataclass
class DecodedImage:
    time_s: float  # on the file's own clock
    duration_s: float
    size: tuple[int, int]  # the video's own columns and rows, upright
    _convert: Callable[[], Pixels]

    @cached_property
    def image(self) -> Pixels:
        """RGB and upright. It is made only if it is asked for, since a step shows one frame of several."""
        return self._convert()


class DecodedSound(NamedTuple):
    time_s: float  # of the first sample, on the file's own clock
    samples: Floats  # (channels, count) at 16 kHz


class Contents(NamedTuple):
    duration_s: float | None
    channels: int  # 0 in a file with no sound
    has_video: bool


def describe(path: str | Path) -> Contents:
    """What a file's header says, with nothing decoded."""
    with _open(path) as container:
        track = _track(container, "audio")
        duration_s = container.duration / av.time_base if container.duration else None
        channels = track.codec_context.channels if track else 0
        return Contents(duration_s, channels, _track(container, "video") is not None)


def read_sound(path: str | Path) -> Floats:
    """All of a file's sound: float32 at 16 kHz, with shape (channels, samples)."""
    return np.concatenate([sound.samples for sound in stream_sound(path)], axis=1)


def read_mono(path: str | Path, limit_s: int, kind: str) -> Floats:
    """The mean of a file's channels at 16 kHz. `kind` says what the limit is for, as in "a voice"."""
    parts, samples = [], 0
    for sound in stream_sound(path):
        parts.append(sound.samples.mean(axis=0))
        if (samples := samples + len(parts[-1])) > limit_s * SAMPLE_RATE:
            raise TectumError(f"{path} is over the limit of {limit_s:,} s for {kind}")
    if not samples:
        raise TectumError(f"{path} holds no sound")
    return np.concatenate(parts)


def stream_sound(path: str | Path) -> Iterator[DecodedSound]:
    """The sound track that a player plays, a block at a time."""
    resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, threads=1)
    with _open(path) as container:
        for frame in chain(_decode(container, "audio", path), [None]):
            try:
                parts = resampler.resample(frame)
            except ValueError:
                raise TectumError(f"{path} changes its sound's rate or channels part of the way in") from None
            for part in parts:
                samples = part.to_ndarray().astype(np.float32).reshape(-1, part.layout.nb_channels).T
                if not np.isfinite(samples).all():
                    raise TectumError(f"{path} has samples that are not numbers (NaN or infinite)")
                yield DecodedSound(part.time or 0.0, samples)


def stream_pictures(path: str | Path, width: int) -> Generator[DecodedImage, None, None]:
    """Each frame as a player shows it, scaled to `width`. All keep the shape of the first."""
    reformatter = VideoReformatter()
    height, end_s = 0, 0.0

    def convert(frame: av.VideoFrame, on_its_side: bool, down: int, across: int) -> Pixels:
        columns, rows = (height, width) if on_its_side else (width, height)
        scaling = Interpolation.AREA if frame.width == columns else _SCALING
        scaled = reformatter.reformat(frame, columns, rows, "rgb24", interpolation=scaling, threads=1)
        return np.ascontiguousarray(
            scaled.to_ndarray().swapaxes(0, int(on_its_side))[::down, ::across], np.uint8
        )

    with _open(path) as container:
        track = _track(container, "video")
        for frame in _decode(container, "video", path):
            on_its_side, down, across = _orientation(frame)
            if not height:
                aspect = frame.width / frame.height * float(track.sample_aspect_ratio or 1)
                height = max(round(width * aspect if on_its_side else width / aspect), 1)
                size = (frame.height, frame.width) if on_its_side else (frame.width, frame.height)
            time_s = end_s if frame.pts is None else frame.time
            duration_s = float(frame.duration * frame.time_base) if frame.duration else STEP_S
            end_s = time_s + duration_s
            yield DecodedImage(time_s, duration_s, size, partial(convert, frame, on_its_side, down, across))


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to exchange rows and columns, and then the direction of each: 1 or -1.

    The display matrix shows the stored pixel (x, y) at (a x + c y, b x + d y).
    """
    # `frame.side_data` would make a cycle, which keeps each frame in memory until the next collection.
    matrix = cast(Any, SideDataContainer)(frame).get(Type.DISPLAYMATRIX)
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
    on_its_side = abs(b * c) > abs(a * d)
    down, across = (b, c) if on_its_side else (d, a)
    return on_its_side, -1 if down < 0 else 1, -1 if across < 0 else 1


def _track(container: InputContainer, kind: Kind) -> Any:
    """The first one marked default, or else the first, or None. Cover art is no video."""
    tracks = [
        track
        for track in getattr(container.streams, kind)
        if track.codec_context is not None and Disposition.attached_pic not in track.disposition
    ]
    return max(tracks, key=lambda track: Disposition.default in track.disposition, default=None)


@contextmanager
def _open(path: str | Path) -> Iterator[InputContainer]:
    file = Path(path)
    if not file.is_file():
        raise TectumError(f"cannot read {path}: {'it is not a file' if file.exists() else 'no such file'}")
    with file.open("rb") as raw:
        head = raw.read(8)
    if not head:
        raise TectumError(f"{path} is empty")
    # FFmpeg takes a short WAV or AVI for a whole one.
    if (
        head[:4] == b"RIFF"
        and file.stat().st_size + 1 < int.from_bytes(head[4:], "little") < _UNKNOWN_RIFF_SIZE
    ):
        raise TectumError(f"{path} is cut off: it is shorter than its header says")
    try:
        # An absolute path is never taken for an address, and a playlist may name only local files.
        options = {"protocol_whitelist": "file"}
        with av.open(str(file.resolve()), options=options, **_ANY_TAGS) as container:
            yield container
    except av.FFmpegError as error:
        raise TectumError(f"{path} is cut off, damaged, or not sound or video ({error.strerror})") from None


def _decode(container: InputContainer, kind: Kind, path: str | Path) -> Iterator[Any]:
    """The frames of that kind's track. Raises if the file ends before its header says."""
    stream, packets, frames, end_s = _track(container, kind), 0, 0, 0.0
    if stream is None:
        raise TectumError(f"{path} has no {kind} that can be decoded")
    if kind == "video" and stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
        raise TectumError(f"{path}: its frames are over the limit of {MAX_PIXELS:,} pixels")
    stream.codec_context.thread_count = 1
    # AVI stores no time to show a frame at, and FFmpeg's guess is out of order where frames are.
    slots: deque[int | None] = deque(maxlen=None if (kind, container.format.name) == ("video", "avi") else 0)
    for packet in container.demux():
        if packet.pts is not None and packet.time_base and packet.stream.type != "data":
            end_s = max(end_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream is stream:
            packets += packet.size > 0
            slots.append(packet.dts)
            decoded: list[Any] = packet.decode()
            for frame in decoded:
                if slots:
                    frame.pts = slots.popleft()
                frames += 1
                yield frame
    if not frames:
        raise TectumError(f"{path} is empty or cut off: its {kind} has no frames")
    declared_s = (container.duration or 0) / av.time_base
    is_short = container.format.name.startswith(_STATE_THEIR_LENGTH) and end_s < declared_s - _SLACK_S
    if is_short and packets != stream.frames:
        raise TectumError(f"{path} is cut off: it ends at {end_s:.1f} s of {declared_s:.1f} s")
