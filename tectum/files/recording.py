"""The recording file: a header, the starting agent, and then every step, losslessly.

It is only ever appended to, in blocks that each carry a checksum, so a crash costs just the last
of them. docs/recording.md describes the layout.
"""

import json
import logging
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import cv2
import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.body.observation import STEP_SAMPLES, Observation
from tectum.body.rig import Rig
from tectum.errors import TectumError
from tectum.settings import Settings

FORMAT = 1
_MAGIC = b"TECTUMREC"
_VERSION = struct.Struct("<H")
_BLOCK = struct.Struct("<cII")  # kind, length, CRC-32 of the kind and contents
_HEADER, _AGENT, _PICTURE, _STEP, _END = b"H", b"A", b"P", b"S", b"E"
_MAX_BLOCK_BYTES = 2**30
_PNG_SIZE = slice(16, 24)


class Header(Settings):
    rig: Rig
    tectum_version: str
    agent: str | None = None  # the name of an agent that has no file
    seed: int = 0
    face_finder: str | None = None  # the one that ran


class Notes(Settings):
    """When a step was taken, and what the experimenter was doing."""

    utc: str
    learning: bool
    paused: bool
    marks: tuple[str, ...] = ()


class Entry(NamedTuple):
    obs: Observation
    action: Floats
    notes: Notes


def _numbers_layout(rig: Rig) -> np.dtype[np.void]:
    joints = (rig.joint_count,)
    return np.dtype(
        [
            ("audio", "<f4", (rig.channels, STEP_SAMPLES)),
            ("joints", "<f4", joints),
            ("touch", "<f4", (3,)),
            ("age", "<f4", (2,)),
            ("pose", "<f4", (2, 2)),
            ("fresh", "i1", (2,)),
            ("action", "<f4", joints),
        ]
    )


def _png(image: Pixels) -> bytes:
    return cv2.imencode(".png", image[:, :, ::-1])[1].tobytes()


def step_bytes(obs: Observation, rig: Rig) -> int:
    """About how much a step like this one takes, with a new picture."""
    return len(_png(obs["image"])) + _numbers_layout(rig).itemsize + 150


class RecordingWriter:
    def __init__(self, file: BinaryIO, header: Header, agent: bytes) -> None:
        self._file, self._layout = file, _numbers_layout(header.rig)
        self._image: Pixels | None = None
        file.write(_MAGIC + _VERSION.pack(FORMAT))
        self._block(_HEADER, header.model_dump_json().encode())
        self._block(_AGENT, agent)

    def write(self, entry: Entry) -> None:
        image = entry.obs["image"]
        if self._image is None or not np.array_equal(image, self._image):
            self._image = image
            self._block(_PICTURE, _png(image))
        values = {**entry.obs, "action": entry.action}
        numbers = np.array(tuple(values[name] for name in self._layout.names or ()), self._layout)
        self._block(_STEP, numbers.tobytes() + json.dumps(entry.notes.model_dump()).encode())

    def finish(self) -> None:
        self._block(_END, b"")

    def _block(self, kind: bytes, contents: bytes) -> None:
        self._file.write(_BLOCK.pack(kind, len(contents), zlib.crc32(kind + contents)) + contents)
        self._file.flush()


class Recording:
    """A file's header and starting agent (no bytes if it had no file), and its steps as a stream."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.share_read = 0.0
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise TectumError(f"cannot read {path}: {error.strerror}") from None
        with file:
            opening = file.read(len(_MAGIC) + _VERSION.size)
            if len(opening) < len(_MAGIC) + _VERSION.size or not opening.startswith(_MAGIC):
                raise TectumError(
                    f"{path} is {'not a recording from deploy --record' if opening else 'empty'}"
                )
            (version,) = _VERSION.unpack(opening[len(_MAGIC) :])
            if version > FORMAT:
                raise TectumError(
                    f"{path} is in recording format {version}, newer than {FORMAT}: update Tectum"
                )
            header, agent = _read_block(file), _read_block(file)
            self._steps_start = file.tell()
        if header is None or agent is None:
            raise TectumError(f"{path} is cut off or damaged before its first step")
        self.header, self.agent = Header.checked(self._parse_json(header[1]), path), agent[1]

    def entries(self) -> Iterator[Entry]:
        """Every whole step. Warns if the file was not closed, or is damaged from some point on."""
        layout, size = _numbers_layout(self.header.rig), self.path.stat().st_size
        image, steps = None, 0
        with self.path.open("rb") as file:
            file.seek(self._steps_start)
            while (block := _read_block(file)) and block[0] != _END:
                kind, contents = block
                self.share_read = file.tell() / size
                if kind == _PICTURE:
                    image = self._picture(contents)
                elif image is None or len(contents) <= layout.itemsize:
                    raise TectumError(f"{self.path} is damaged: step {steps} does not fit its rig")
                else:
                    yield self._entry(image, contents, layout)
                    steps += 1
        if not steps:
            raise TectumError(f"{self.path} holds no whole step")
        if block is None:
            logging.getLogger(__name__).warning(
                f"{self.path} is cut off or damaged after {steps} whole steps, "
                f"{self.share_read:.0%} of the way in. Only those are used."
            )

    def _entry(self, image: Pixels, contents: bytes, layout: np.dtype[np.void]) -> Entry:
        record = np.frombuffer(contents, layout, count=1)[0]
        numbers = {name: record[name].copy() for name in layout.names or ()}
        action = numbers.pop("action")
        notes = Notes.checked(self._parse_json(contents[layout.itemsize :]), self.path)
        return Entry(cast(Observation, {"image": image.copy(), **numbers}), action, notes)

    def _picture(self, png: bytes) -> Pixels:
        fits = png[_PNG_SIZE] == struct.pack(">II", *self.header.rig.camera.shape[::-1])
        image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR) if fits else None
        if image is None:
            raise TectumError(f"{self.path} is damaged: a picture does not fit its rig")
        return image[:, :, ::-1].astype(np.uint8, "C")

    def _parse_json(self, text: bytes) -> object:
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise TectumError(f"{self.path} is damaged: it holds text that is not JSON") from None


def _read_block(file: BinaryIO) -> tuple[bytes, bytes] | None:
    """The next block's kind and contents, or None if it is not whole."""
    head = file.read(_BLOCK.size)
    if len(head) < _BLOCK.size:
        return None
    kind, length, checksum = _BLOCK.unpack(head)
    contents = file.read(min(length, _MAX_BLOCK_BYTES))
    return (kind, contents) if len(contents) == length and zlib.crc32(kind + contents) == checksum else None
