"""Turns at talk, as CSV, as NIST's RTTM, or for ELAN."""

import mimetypes
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tectum.errors import TectumError
from tectum.files.atomic import atomic_path, naming, write_text
from tectum.files.tables import writing_csv

_SUFFIXES = (".csv", ".rttm", ".eaf")


class SpeechTurn(NamedTuple):
    person: int
    start_s: float
    end_s: float


def check_turns_name(path: str | Path) -> None:
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise TectumError(f"cannot write {path}: a file of turns must end in .csv, .rttm or, for ELAN, .eaf")


def write_turns(path: str | Path, turns: Sequence[SpeechTurn], recording: str | Path, finder: str) -> None:
    """In the format that the name's ending says. `finder` is the face finder that ran."""
    suffix = Path(path).suffix.lower()
    if suffix == ".eaf":
        _write_elan(Path(path), turns, Path(recording).resolve(), finder)
    elif suffix == ".rttm":
        name = re.sub(r"\s", "_", Path(recording).stem)  # its fields are parted by spaces
        lines = (
            f"SPEAKER {name} 1 {start:.3f} {end - start:.3f} <NA> <NA> person_{person} <NA> <NA>\n"
            for person, start, end in turns
        )
        write_text(path, "".join(lines))
    else:
        with writing_csv(path) as write_line:
            for row in (*SpeechTurn._fields, "face_finder"), *((*turn, finder) for turn in turns):
                write_line(row)


def _write_elan(path: Path, turns: Sequence[SpeechTurn], recording: Path, finder: str) -> None:
    from pympi import Eaf  # late: it is slow to import

    document = Eaf(author="Tectum")
    document.remove_tier("default")
    document.add_property("face_finder", finder)
    media = mimetypes.guess_type(recording.name)[0] or "unknown"
    beside = (
        os.path.relpath(recording, path.resolve().parent) if recording.drive == path.resolve().drive else None
    )
    document.add_linked_file(recording.as_uri(), beside and f"./{Path(beside).as_posix()}", media)
    for person in sorted({turn.person for turn in turns}):
        document.add_tier(f"person {person}")
    for person, start_s, end_s in turns:
        document.add_annotation(f"person {person}", round(1000 * start_s), round(1000 * end_s), "speaking")
    with atomic_path(path) as scratch, naming(path):
        scratch.unlink()  # or pympi would keep it as a backup
        document.to_file(scratch)
