"""What a file holds, told from its contents and never from its name."""

import os
import re
from enum import Enum
from pathlib import Path

REPEATABLE_TAG = "Tectum can make this file again"  # the comment in such videos and pictures
_HEAD_BYTES, _TAIL_BYTES = 2**14, 2**16


class FileKind(Enum):
    """Its name in messages, and the pattern that it begins with. The first kind that matches counts."""

    AGENT = "an agent", rb"PK\x03\x04.{26}manifest\.json"
    RECORDING = "a recording", rb"TECTUMREC"
    LIVE_LOG = "the log of a live run", rb"seed,episode,time_s,utc,[^\n]*,learning,paused,mark\r?\n"
    LOG = "a log", rb"seed,episode,time_s,utc,[^\n]*,mark\r?\n"
    LOCATIONS = "a table from locate", rb"time_s,azimuth_deg,elevation_deg,confidence,speaking\r?\n"
    FACES = "a table of faces", rb"time_s,person,x,y,width,height,speech,speaking\r?\n"
    # An ELAN file is never among them: people go on annotating in it.
    TURNS = "a list of turns", rb"person,start_s,end_s,face_finder\r?\n|SPEAKER [^\n]* person_\d+ <NA> <NA>\n"
    VIDEO = "a video", rb".{4}ftyp"  # if it also has the tag
    LIVE_VIDEO = "a video that cannot be made again", rb".{4}ftyp"
    PREVIEW = "a preview", rb"(\x89PNG|\xff\xd8).*" + REPEATABLE_TAG.encode()
    PLOT = "a plot", rb"(\x89PNG|%PDF|<\?xml).*Matplotlib v"
    PAGE = "a page from inspect", rb"<!doctype html>.*: what it has learned</title>"
    RIG = "a rig", rb".*\[camera\]"
    OTHER = "other data", rb""

    def __init__(self, words: str, pattern: bytes) -> None:
        self.words, self.pattern = words, pattern


# A rig is not among them, since the one that `check` writes is finished by hand.
REPEATABLE = frozenset(
    FileKind[name] for name in ("LOG", "LOCATIONS", "FACES", "TURNS", "VIDEO", "PREVIEW", "PLOT", "PAGE")
)


def kind_of(path: Path) -> FileKind:
    with path.open("rb") as file:
        ends = file.read(_HEAD_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, len(ends)))
        ends += file.read()  # a PDF names its maker at the end
    kind = next(kind for kind in FileKind if re.match(kind.pattern, ends, re.DOTALL))
    return FileKind.LIVE_VIDEO if kind is FileKind.VIDEO and not _is_tagged_video(path) else kind


def _is_tagged_video(path: Path) -> bool:
    import av  # late: it is slow to import

    try:
        with path.open("rb") as file, av.open(file, "r", format="mp4") as container:
            return container.metadata.get("comment") == REPEATABLE_TAG
    except (av.FFmpegError, ValueError):
        return False
