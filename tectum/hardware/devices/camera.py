"""Any camera or stream that OpenCV opens, and a video file in its place."""

import logging
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from tectum.arrays import Pixels
from tectum.body.observation import STEP_S
from tectum.body.rig import IMAGE_WIDTH
from tectum.errors import TectumError
from tectum.files.media import stream_pictures
from tectum.hardware.senses import LOST_AFTER_S, CameraFeed, TimedImage, scale_image

OPENING_LIMIT_S = 30.0  # long enough to answer the system's question about permission
_NOTICE_AFTER_S = 1.0
_LONGEST_FRAME_S = LOST_AFTER_S / 2  # a longer pause in a file is cut short, or it would seem unplugged
_FFMPEG_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
# Headless OpenCV is built without Windows' Media Foundation.
_BACKENDS = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}

_log = logging.getLogger(__name__)


def list_cameras() -> dict[int, str]:
    """This computer's cameras, by number."""
    return dict(sorted((camera.index, camera.name) for camera in enumerate_cameras(_backend())))


def _backend() -> int:
    return _BACKENDS.get(sys.platform, cv2.CAP_ANY)


class DeskCamera(CameraFeed):
    """Opened by the calling thread, since macOS asks for permission only on the main one."""

    def __init__(self, choice: int | str | None, width_px: int = IMAGE_WIDTH) -> None:
        source, self._width_px = _source(choice), width_px
        shown = re.sub(r"(?<=://)[^/]*@|\?.*", "", str(source))  # addresses can hold passwords
        super().__init__(f"camera {shown}", "it was unplugged, or its stream has ended")
        self._closing, self._started = threading.Event(), threading.Event()
        self._failure: TectumError | None = None
        is_file = isinstance(source, str) and Path(source).is_file()
        self._images = self._play(str(source)) if is_file else self._capture(source)
        first = next(self._images)
        self.aspect_ratio = first.shape[1] / first.shape[0]
        self.put(first, time.monotonic())
        self._reader = threading.Thread(target=self._read, name="camera", daemon=True)
        self._reader.start()

    def start(self) -> None:
        self._started.set()
        self._watchdog.feed()

    def newest(self) -> TimedImage:
        if self._failure:
            raise self._failure
        return super().newest()

    def close(self) -> None:
        self._closing.set()
        self._started.set()
        self._reader.join(0.5)  # a stalled read ends in its own time

    def _read(self) -> None:
        try:
            for image in self._images:
                self.put(image, time.monotonic())
            self.ended = True
        except TectumError as error:
            self._failure = error

    def _play(self, path: str) -> Iterator[Pixels]:
        """A file's frames, each when it is due. OpenCV would take a flip tag for a half turn."""
        with closing(stream_pictures(path, self._width_px)) as frames:
            try:
                shown = next(frames)
            except TectumError as error:
                raise TectumError(f"cannot open {self.name}: it is not a video to play: {error}") from None
            yield shown.image
            self._started.wait()
            due_s = time.monotonic()
            for frame in frames:
                due_s += min(max(frame.time_s - shown.time_s, 0), _LONGEST_FRAME_S)
                if self._closing.wait(max(due_s - time.monotonic(), 0)):
                    return
                yield (shown := frame).image
            self._closing.wait(min(shown.duration_s, _LONGEST_FRAME_S))

    def _capture(self, source: int | str) -> Iterator[Pixels]:
        """A device's or stream's frames, which queue up unless they are read all the time."""
        capture, frame = self._open(source)
        shape = max(round(self._width_px * frame.shape[0] / frame.shape[1]), 1), self._width_px
        read = True
        while not self._closing.is_set():
            if read:
                yield scale_image(np.asarray(frame, np.uint8), shape)[:, :, ::-1].copy()
            else:
                time.sleep(STEP_S)
            read, frame = capture.read()
        capture.release()

    def _open(self, source: int | str) -> tuple[cv2.VideoCapture, cv2.typing.MatLike]:
        """The capture and its first picture."""
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet: faults get one message of ours
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        is_device = isinstance(source, int)
        waiting = f"{self.name} has not answered yet: allowing it {OPENING_LIMIT_S:.0f} s"
        waiting += (
            ". The system may be asking for permission to use it." if is_device else " if it sends data."
        )
        notice = threading.Timer(_NOTICE_AFTER_S, _log.warning, [waiting])
        notice.start()
        deadline_s = time.monotonic() + OPENING_LIMIT_S
        try:
            while True:
                capture = _new_capture(source)
                opened, (read, first) = capture.isOpened(), capture.read()
                if read:
                    return capture, first
                capture.release()
                # A device may be warming up, and macOS refuses it for as long as it is asking the user.
                may_come = is_device and (opened or sys.platform == "darwin")
                if not may_come or time.monotonic() > deadline_s:
                    break
                time.sleep(0.5)
        finally:
            notice.cancel()
        if is_device:
            advice = f"is it plugged in, permitted, and free of other programs? {_cameras_found()}"
        else:
            advice = "no video comes from that address"
        raise TectumError(f"cannot open {self.name}: {advice}")


def _new_capture(source: int | str) -> cv2.VideoCapture:
    if isinstance(source, int):
        return cv2.VideoCapture(source, _backend())
    if "://" not in source:
        return cv2.VideoCapture(source)
    limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, round(OPENING_LIMIT_S * 1000)]
    limits += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(LOST_AFTER_S * 1000)]
    with _giving_up_on_silence(source):
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, limits)


@contextmanager
def _giving_up_on_silence(address: str) -> Iterator[None]:
    """OpenCV's limit for opening is the same for a slow stream and a dead one. FFmpeg's tell them apart.

    They can be passed only through the environment, where a user's own take precedence.
    """
    if _FFMPEG_OPTIONS in os.environ:
        yield
        return
    # RTSP names the limit differently, and any option displaces OpenCV's preference for TCP.
    limit = "rtsp_flags;prefer_tcp|timeout" if address.lower().startswith("rtsp") else "rw_timeout"
    os.environ[_FFMPEG_OPTIONS] = f"{limit};{round(LOST_AFTER_S * 1e6)}"
    try:
        yield
    finally:
        del os.environ[_FFMPEG_OPTIONS]


def _source(choice: int | str | None) -> int | str:
    """A device's number, from that or part of its name; or an address, file or pipeline as it stands."""
    if choice is None:
        return next(iter(list_cameras()), 0)
    text = str(choice).strip()
    if re.fullmatch(r"[0-9]{1,2}", text):
        return int(text)
    if re.search(r"://|%\d*d| ! ", text) or (text and Path(text).exists()):
        return text
    named = [number for number, name in list_cameras().items() if text.casefold() in name.casefold()]
    if len(named) != 1:
        problem = "several cameras are" if named else "no camera or video file is"
        raise TectumError(f"{problem} called '{text}'. {_cameras_found()}")
    return named[0]


def _cameras_found() -> str:
    found = ", ".join(f"{number} ({name})" for number, name in list_cameras().items())
    return f"Cameras found: {found or 'none'}"
